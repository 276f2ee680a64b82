module github.com/eventgen/eventgen

go 1.27.0

require (
	github.com/agnivade/levenshtein v1.2.2
	github.com/beevik/etree v1.8.1
	github.com/dave/jennifer v1.7.1
	github.com/felixge/httpsnoop v1.1.0
	github.com/google/pprof v0.0.0-20261213200306-ca7c90aa472b
	github.com/klauspost/compress v1.21.1
	github.com/pierrec/lz4/v4 v4.2.1
	github.com/rogpeppe/go-internal v1.16.0
	github.com/spf13/pflag v1.1.0
	golang.org/x/exp v0.0.0-20261211212107-2c960c75c82f
	golang.org/x/mod v0.44.0
	golang.org/x/sys v0.51.0
	golang.org/x/term v0.49.0
	golang.org/x/text v0.45.0
)

require golang.org/x/tools v0.54.0 // indirect
