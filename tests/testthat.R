library(testthat)
library(lode)

test_check("lode")
