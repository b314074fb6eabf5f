package panel

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"turnsight/internal/panel/teach"
	"turnsight/internal/panel/versions"
	"turnsight/internal/web"
	"turnsight/learn"
)

var errNoLesson = web.Errorf(http.StatusNotFound, "nothing is being taught; it may have been saved or discarded elsewhere")

func (p *Panel) beginLesson(r *http.Request) (any, error) {
	asked, err := web.Read[struct{ Class string }](r)
	if err == nil {
		_, err = p.teacher.Begin(asked.Class)
	}
	if err != nil {
		return nil, err
	}
	return p.lesson(r)
}

func (p *Panel) lesson(*http.Request) (any, error) {
	answer := map[string]any{"lesson": nil}
	if lesson := p.teacher.Lesson(); lesson != nil {
		answer["lesson"] = lesson.State()
	}
	return answer, nil
}

// inLesson changes the open lesson, and answers with its state.
func (p *Panel) inLesson(change func(*teach.Lesson, *http.Request)) web.JSON {
	return p.teaching(func(r *http.Request) (any, error) {
		lesson := p.teacher.Lesson()
		if lesson == nil {
			return nil, errNoLesson
		}
		change(lesson, r)
		return p.lesson(r)
	})
}

func (p *Panel) lessonPicture(r *http.Request) []byte {
	if lesson := p.teacher.Lesson(); lesson != nil {
		return lesson.Picture(number(r.PathValue("number")))
	}
	return nil
}

func (p *Panel) saveLesson(r *http.Request) (any, error) {
	lesson := p.teacher.Lesson()
	if lesson == nil {
		return nil, errNoLesson
	}
	v, warnings, err := lesson.Save(who(r))
	return struct {
		versions.Version
		Warnings []string `json:"warnings"`
	}{v, warnings}, err
}

func (p *Panel) listClasses(*http.Request) (any, error) {
	type class struct {
		Name  string `json:"name"`
		Views int    `json:"views"`
		JPEG  []byte `json:"jpeg"`
	}
	answer := struct {
		Classes []class `json:"classes"`
		// Fixed says why the model cannot be taught here.
		Fixed string `json:"fixed,omitempty"`
	}{Classes: []class{}}
	setup := p.Station.Setup()
	db, _, err := p.teacher.Current(setup.Owner)
	if err == nil {
		err = learn.Teachable(db)
	}
	if err != nil {
		answer.Fixed = err.Error()
	}
	names, views := setup.Classes, map[string]int{}
	if db != nil && len(db.Classes) > 0 {
		names = db.ClassNames() // without their parents
	}
	for i := 0; db != nil && db.Teaching != nil && i < len(db.Teaching.Views); i++ {
		views[db.Teaching.Views[i].Class]++
	}
	for _, name := range names {
		answer.Classes = append(answer.Classes, class{name, views[name], teach.Picture(db, name, "")})
	}
	return answer, nil
}

func (p *Panel) listVersions(*http.Request) (any, error) {
	type version struct {
		versions.Version
		// Current says that it is its program's model now.
		Current bool `json:"current"`
	}
	list, seen := []version{}, map[string]bool{}
	for _, v := range slices.Backward(p.versions.List()) {
		list = append(list, version{v, !seen[v.Owner] && v.Hash == p.teacher.Running(v.Owner).Hash})
		seen[v.Owner] = true
	}
	return map[string]any{"versions": list}, nil
}

func (p *Panel) version(number int64) (versions.Version, error) {
	v := p.versions.Latest(func(v versions.Version) bool { return int64(v.Number) == number })
	if v.Number == 0 {
		return v, web.Errorf(http.StatusNotFound, "there is no such version")
	}
	return v, nil
}

func (p *Panel) download(w http.ResponseWriter, r *http.Request) {
	var blob []byte
	v, err := p.version(number(r.PathValue("number")))
	if err == nil {
		blob, err = p.versions.Read(v)
	}
	if err != nil {
		web.Fail(w, err)
		return
	}
	web.Attach(w, fmt.Sprintf("%s-v%d.model", p.Station.Options.Publisher.Station(), v.Number), "application/octet-stream")
	_, _ = w.Write(blob) // The user has left.
}

func (p *Panel) draft(r *http.Request) (any, error) {
	asked, err := web.Read[struct {
		Decision, Restore int64
		Class, Remove     string
	}](r)
	correct, restore, remove := asked.Decision != 0, asked.Restore != 0, asked.Remove != ""
	switch {
	case err != nil:
		return nil, err
	case correct && !restore && !remove:
		e, err := p.entry(asked.Decision)
		if err != nil {
			return nil, err
		}
		return p.teacher.Correct(r.Context(), e, asked.Class)
	case restore && !correct && !remove:
		v, err := p.version(asked.Restore)
		if err != nil {
			return nil, err
		}
		return p.teacher.Restore(r.Context(), v)
	case remove && !correct && !restore:
		return p.teacher.Remove(r.Context(), asked.Remove)
	}
	return nil, errors.New(`send one of {"decision":ID,"class":"NAME"}, {"restore":NUMBER} and {"remove":"CLASS"}`)
}
