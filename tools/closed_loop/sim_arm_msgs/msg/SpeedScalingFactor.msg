float64 factor
