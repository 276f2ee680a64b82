// Package events holds the events of the example shop.
package events

// In your own module, write "go tool eventgen" here.
//go:generate go run ../../../cmd/eventgen --out . --docs EVENTS.md
