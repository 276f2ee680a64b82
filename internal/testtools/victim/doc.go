// Package victim is a program that records under load until it dies, and the check of what is recovered from it.
// It keeps its own count of the commits that have returned, in a mapped file that the recorder knows nothing of.
package victim
