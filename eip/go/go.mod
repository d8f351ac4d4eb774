module extfield

go 1.19
