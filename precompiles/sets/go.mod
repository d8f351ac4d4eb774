module extfield/sets

go 1.19
