package panel

import (
	"net/http"
	"slices"

	"turnsight/internal/panel/history"
	"turnsight/internal/panel/teach"
	"turnsight/internal/web"
)

// The decisions in one answer.
const defaultPage, maxPage = 60, 500

// decision is an entry, and what can be done with it.
type decision struct {
	*history.Entry
	HasCrop     bool   `json:"crop"`
	HasScene    bool   `json:"scene"`
	Teachable   bool   `json:"teachable"`
	CorrectedTo string `json:"corrected_to,omitempty"`
}

func describe(e *history.Entry, corrected map[int64]string) decision {
	return decision{e, e.Crop != nil, e.Scene != nil, e.Cutout != nil, corrected[e.ID]}
}

// corrections gives the class that each decision was last corrected to.
func (p *Panel) corrections() map[int64]string {
	corrected := map[int64]string{}
	for _, v := range p.versions.List() {
		if v.Decision != 0 {
			corrected[v.Decision] = v.Class
		}
	}
	return corrected
}

func (p *Panel) filtered(r *http.Request) []*history.Entry {
	return p.history.List(history.Filter{Class: r.FormValue("class"), Verdict: r.FormValue("verdict")})
}

func (p *Panel) listDecisions(r *http.Request) (any, error) {
	entries, corrected, page := p.filtered(r), p.corrections(), []decision{}
	total, limit := len(entries), int(min(number(r.FormValue("limit")), maxPage))
	if limit <= 0 {
		limit = defaultPage
	}
	if before := number(r.FormValue("before")); before != 0 {
		entries = slices.DeleteFunc(entries, func(e *history.Entry) bool { return e.ID >= before })
	}
	for _, e := range entries[:min(limit, len(entries))] {
		page = append(page, describe(e, corrected))
	}
	return map[string]any{"decisions": page, "total": total, "more": len(entries) > limit, "classes": p.history.Classes()}, nil
}

func (p *Panel) exportDecisions(w http.ResponseWriter, r *http.Request) {
	web.Attach(w, p.Station.Options.Publisher.Station()+"-decisions.csv", "text/csv; charset=utf-8")
	_ = history.WriteCSV(w, p.filtered(r), p.corrections()) // The user has left.
}

func (p *Panel) entry(id int64) (*history.Entry, error) {
	if e := p.history.Get(id); e != nil {
		return e, nil
	}
	return nil, web.Errorf(http.StatusNotFound, "that decision is no longer kept; the history holds the last %d", p.options.History)
}

func (p *Panel) explain(r *http.Request) (any, error) {
	e, err := p.entry(number(r.PathValue("id")))
	if err != nil {
		return nil, err
	}
	why, err := p.teacher.Explain(r.Context(), e)
	return struct {
		decision
		Why teach.Why `json:"why"`
	}{describe(e, p.corrections()), why}, err
}

func (p *Panel) decisionPicture(r *http.Request) []byte {
	if e := p.history.Get(number(r.PathValue("id"))); e != nil {
		return map[string][]byte{"crop": e.Crop, "scene": e.Scene}[r.PathValue("picture")]
	}
	return nil
}
