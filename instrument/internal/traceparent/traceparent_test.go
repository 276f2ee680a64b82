package traceparent

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func FuzzParse(f *testing.F) {
	const valid = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	for _, seed := range []string{valid, valid + "-more", "01" + valid[2:] + "-more", "ff" + valid[2:], valid[:54], strings.ReplaceAll(valid, "a", "x"), valid[:36] + "0000000000000000-01"} {
		f.Add(seed)
	}
	grammar := regexp.MustCompile(`^(?s)([[:xdigit:]]{2})-([[:xdigit:]]{32})-([[:xdigit:]]{16})-[[:xdigit:]]{2}(-.*)?$`)
	f.Fuzz(func(t *testing.T, header string) {
		want, m := strings.Repeat("0", 48), grammar.FindStringSubmatch(header)
		if m != nil && m[1] != "ff" && (m[1] != "00" || m[4] == "") && m[2] != want[:32] && m[3] != want[:16] {
			want = strings.ToLower(m[2] + m[3])
		}
		if traceID, spanID := Parse(header); fmt.Sprintf("%x%x", traceID, spanID) != want {
			t.Errorf("%q gives %x and %x", header, traceID, spanID)
		}
	})
}
