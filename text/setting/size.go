package setting

import (
	"fmt"
	"strconv"
	"strings"
)

// ParseSize reads a number of bytes, such as "65536", "64MiB" or "1.5 G". As for
// the JDK, every prefix is a power of 1024.
func ParseSize(s string) (int64, error) {
	number := strings.TrimRight(strings.ToLower(s), "kmgtib ")
	unit := strings.TrimSpace(strings.ToLower(s)[len(number):])
	shift, known := map[string]int{"": 0, "k": 10, "m": 20, "g": 30, "t": 40}[strings.TrimSuffix(strings.TrimSuffix(unit, "b"), "i")]
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	n *= float64(int64(1) << shift)
	if err != nil || !known || !(n >= 0 && n < 1<<62) {
		return 0, fmt.Errorf(`%q is not a size such as "64MiB"`, s)
	}
	return int64(n), nil
}
