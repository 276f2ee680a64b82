// Package testevents has an event for every kind of field and setting, for tests.
package testevents

//go:generate go run ../../../cmd/eventgen --out .
