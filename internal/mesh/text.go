package mesh

import (
	"fmt"
	"strconv"
	"strings"
)

// cutWord returns the first word of text, and what follows it.
func cutWord(text string) (word, rest string) {
	start := 0
	for start < len(text) && text[start] <= ' ' {
		start++
	}
	end := start
	for end < len(text) && text[end] > ' ' {
		end++
	}
	return text[start:end], text[end:]
}

// eachLine passes on each line's first word, in lower case, and the rest. A backslash continues a line.
func eachLine(text string, do func(keyword, rest string) error) error {
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	var continued strings.Builder
	number := 0
	for line := range strings.Lines(text) {
		number++
		line, continues := strings.CutSuffix(strings.TrimSpace(line), `\`)
		if continues && !strings.HasPrefix(line, "#") {
			continued.WriteString(line + " ")
			continue
		}
		keyword, rest := cutWord(continued.String() + line)
		continued.Reset()
		if err := do(strings.ToLower(keyword), strings.TrimSpace(rest)); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	return nil
}

// number also reads a decimal comma, which exporters write under some locales.
func number(word string) (float64, error) {
	value, err := strconv.ParseFloat(word, 64)
	if err != nil {
		if value, err = strconv.ParseFloat(strings.Replace(word, ",", ".", 1), 64); err != nil {
			return 0, fmt.Errorf("%.20q is not a number", word)
		}
	}
	return value, nil
}

// numbers reads from least up to cap(into) numbers.
func numbers(into []float64, text string, least int) ([]float64, error) {
	into = into[:0]
	for word, rest := cutWord(text); word != "" && word[0] != '#' && len(into) < cap(into); word, rest = cutWord(rest) {
		value, err := number(word)
		if err != nil {
			return nil, err
		}
		into = append(into, value)
	}
	if len(into) < least {
		return nil, fmt.Errorf("it has %d numbers, and needs %d", len(into), least)
	}
	return into, nil
}
