package web_test

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"

	"turnsight/internal/web"
)

func Example() {
	pages := http.NewServeMux()
	pages.Handle("POST /api/greet", web.JSON(func(r *http.Request) (any, error) {
		asked, err := web.Read[struct{ Name string }](r)
		return map[string]string{"hello": asked.Name}, err
	}))
	server, err := web.Listen("127.0.0.1:0", "")
	if err != nil {
		panic(err)
	}
	defer server.Close()
	server.Serve(pages, nil, slog.New(slog.DiscardHandler))

	answer, err := http.Post(server.URL()+"api/greet", "application/json", strings.NewReader(`{"name":"nut"}`))
	if err != nil {
		panic(err)
	}
	defer func() { _ = answer.Body.Close() }()
	body, _ := io.ReadAll(answer.Body)
	fmt.Print(string(body))
	// Output: {"hello":"nut"}
}
