// Command hello is the program that its twin, commits, is weighed against.
package main

import "fmt"

func main() { fmt.Println() }
