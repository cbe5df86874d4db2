module retry

go 1.22
