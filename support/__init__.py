"""Code that the tests, the benchmarks and the demo recorder share."""
