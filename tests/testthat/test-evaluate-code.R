test_that("the lecture's message costs 18 bits against 24", {
  code <- evaluate_code("abacabacabac")
  expect_equal(as.data.frame(code)$length, c(1, 2, 2))
  expect_equal(as.data.frame(code)$word, c("0", "10", "11"))
  expect_equal(c(code$bits, code$uniform_bits, code$entropy_bits), c(18, 24, 18))
  expect_equal(evaluate_code("abacabacabac", "uniform")$bits, 24)
  expect_equal(evaluate_code(table(rep(c("a", "b", "a", "c"), 3))), code)
  expect_equal(evaluate_code(c(a = 0.3, b = 0.1 + 0.05, c = 0.15))$table$length, c(1, 2, 2))
  expect_true(all(c("a\n0", "b\n10", "c\n11") %in% drawn(plot(code))[[2]]$label))
})

test_that("no word begins another, and Huffman's code is the shortest", {
  set.seed(1)
  for (m in c(2, 3, 9, 40)) {
    counts <- setNames(rgeom(m, 0.1) + 1, seq_len(m))
    queue <- counts
    least <- 0
    while (length(queue) > 1) {
      queue <- sort(queue)
      queue <- c(queue[1] + queue[2], queue[-(1:2)])
      least <- least + queue[[1]]
    }
    expect_equal(evaluate_code(counts, "huffman")$bits, least)
    for (method in c("shannon", "huffman", "uniform")) {
      table <- as.data.frame(evaluate_code(counts, method))
      expect_equal(sum(outer(table$word, table$word, startsWith)), m)
      expect_equal(nchar(table$word), table$length)
    }
  }
})

test_that("one symbol costs nothing, and bad messages are refused", {
  expect_equal(evaluate_code("aaa", "huffman")$bits, 0)
  expect_equal(evaluate_code(c(a = 1, b = 2^-70))$table$length, c(1, 71))
  expect_length(drawn(plot(evaluate_code("aaa"))), 3)
  expect_lode_error(evaluate_code(""), "no values")
  expect_lode_error(evaluate_code(c(0.5, 0.5)), "Name the probabilities")
  expect_lode_error(evaluate_code(c(a = -1, b = 2)), "must not be negative")
  expect_lode_error(plot(evaluate_code(1:65)), "64 symbols", "lode_error_limit")
})

test_that("the description length is BIC in bits", {
  fits <- lapply(
    list(none = am ~ 1, weight = am ~ wt, more = am ~ wt + drat),
    glm,
    binomial,
    mtcars
  )
  prob <- lapply(fits, fitted)
  mdl <- evaluate_mdl(mtcars$am, prob, c(more = 3, none = 1, weight = 2))
  expect_equal(as.data.frame(mdl)$total_bits, unname(sapply(fits, BIC)) / 2 / log(2))
  expect_equal(mdl$best, names(which.min(sapply(fits, BIC))))
  expect_equal(evaluate_mdl(mtcars$am, prob, model_bits = c(0, 100, 100))$best, "none")
  expect_lode_error(evaluate_mdl(mtcars$am, prob), "either `parameters` or `model_bits`")
  expect_lode_error(evaluate_mdl(mtcars$am, prob, 1:2), "must have 3 values")
})
