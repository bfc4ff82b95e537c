module hushmatch

go 1.26
