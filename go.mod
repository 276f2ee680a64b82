module github.com/eventgen/eventgen

go 1.26.0

require (
	github.com/agnivade/levenshtein v1.2.2
	github.com/beevik/etree v1.8.1
	github.com/dave/jennifer v1.7.1
	github.com/petermattis/goid v0.0.0-20261130150734-ea4830277a12
	golang.org/x/text v0.45.0
)
