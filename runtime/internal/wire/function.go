package wire

import "strings"

// SplitFunction presents a Go function as Java's tools expect: its package is the
// class, and that package's parent is the Java package.
func SplitFunction(function string) (javaPackage, class, method string) {
	plain, _, _ := strings.Cut(function, "[")
	slash := strings.LastIndexByte(plain, '/')
	class, method = "unknown", function
	if dot := strings.IndexByte(plain[slash+1:], '.'); dot >= 0 {
		class, method = function[:slash+1+dot], function[slash+2+dot:]
	}
	return plain[:max(0, slash)], class, method
}
