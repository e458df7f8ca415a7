// Usage: planted UNITS. Only `planted` grows with UNITS.
package main

import (
	"os"
	"strconv"
)

//go:noinline
func planted(rounds int) uint64 {
	sum := uint64(1)
	for step := 0; step < rounds; step++ {
		sum = (sum ^ sum>>29) * uint64(step|1)
	}
	return sum
}

//go:noinline
func caller(units int) uint64 {
	return planted(units*5000000) ^ 1
}

func main() {
	units, _ := strconv.Atoi(os.Args[1])
	println(caller(units))
}
