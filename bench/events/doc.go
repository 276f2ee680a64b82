// Package events holds the events that the benchmarks commit.
package events

//go:generate go tool eventgen --out .
