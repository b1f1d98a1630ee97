wanted <- list(a = c("bread", "milk"), b = "tea", c = c("milk", "tea"))
long <- data.frame(
  basket = c("a", "b", "a", "c", "c", "a"),
  item = c("milk", "tea", "bread", "tea", "milk", "milk")
)
cells <- rbind(
  a = c(milk = TRUE, bread = TRUE, tea = FALSE),
  b = c(FALSE, FALSE, TRUE),
  c = c(TRUE, FALSE, TRUE)
)

test_that("lists, long tables, matrices and indicator tables give the same baskets", {
  sparse <- Matrix::Matrix(cells, sparse = TRUE)
  forms <- list(
    list(a = c("milk", "bread", "milk"), b = factor("tea"), c = c("tea", "milk")),
    long,
    long[2:1],
    data.table::as.data.table(long),
    as.data.frame(lapply(long, factor)),
    data.frame(Quantity = 1, Order_ID = long$basket, Product = long$item),
    cells,
    cells * 2,
    table(long),
    sparse,
    sparse * 1,
    methods::as(sparse, "nMatrix"),
    as.data.frame(cells),
    as.data.frame(cells * 1)
  )
  for (form in forms) {
    expect_identical(as_baskets(form), as_baskets(wanted))
  }
  expect_identical(as.list(as_baskets(wanted)), wanted)
  odd <- stats::setNames(long, c("who", "what"))
  expect_identical(as.list(as_baskets(odd, id = "WHO", item = 2)), wanted)
  expect_identical(as.list(as_baskets(odd, format = "long")), wanted)
  expect_identical(as.list(as_baskets(as.data.frame(as_baskets(wanted)))), wanted)
})

test_that("an attribute table gives name=value items", {
  x <- data.frame(
    day = 1:3,
    sky = c("sun", NA, "rain"),
    wind = c(TRUE, FALSE, NA),
    play = factor(c("y", "n", "y"))
  )
  expect_equal(
    as.list(as_baskets(x, id = "day")),
    list("1" = c("play=y", "sky=sun", "wind"), "2" = "play=n", "3" = c("play=y", "sky=rain"))
  )
  expect_lode_error(as_baskets(x), "Column \"day\" must be")
})

test_that("a table with two readings is not guessed at", {
  expect_lode_error(as_baskets(stats::setNames(long, c("who", "what"))), "unclear")
  expect_lode_error(
    as_baskets(data.frame(order = long$basket, thing = long$item, shop = "x")),
    "unclear"
  )
  expect_lode_error(
    as_baskets(cbind(long, more = 1), format = "long", id = "item"),
    "which two columns"
  )
})

test_that("numbers keep their digits and their order", {
  expect_equal(
    as.list(as_baskets(list(c(1e5, 9, 10), 100000L))),
    list(c("9", "10", "100000"), "100000")
  )
  expect_equal(count_items(list(1e5, "100000", factor(100000L), NULL))$count, 3)
  expect_equal(count_items(list(c(0.5, 1234567890123456)))$item, c("0.5", "1234567890123456"))
})

test_that("one label in two encodings, or with a detached accent, is one item", {
  spellings <- list("th\u00e9", iconv("th\u00e9", "UTF-8", "latin1"), "the\u0301")
  expect_equal(count_items(spellings), data.frame(item = "th\u00e9", count = 3L, support = 1))
  expect_equal(mine_itemsets(spellings)$items, "{th\u00e9}")
})

test_that("unusable baskets are named", {
  expect_lode_error(as_baskets(list("a", c("b", NA))), "Basket 2 has a missing")
  expect_lode_error(as_baskets(list(1, c(2, NaN))), "Basket 2 has a missing")
  expect_lode_error(as_baskets(list("a", list("b"))), "Basket 2 must be a vector")
  expect_lode_error(as_baskets(replace(cells, 5, NA)), "Row 2, column 2")
  expect_lode_error(as_baskets(cells / 2), "is 0.5")
  expect_lode_error(as_baskets(cbind(a = TRUE, a = TRUE)), "name of its own")
  expect_lode_error(as_baskets(transform(long, item = replace(item, 3, ""))), "row 3")
  expect_lode_error(as_baskets("file.csv"), "read_baskets")
  expect_lode_error(as_baskets(long, id = "cart"), "The columns are")
})

test_that("baskets behave like a list", {
  x <- as_baskets(wanted)
  expect_length(x, 3)
  expect_equal(as.list(x[c(3, 1, 1)]), wanted[c(3, 1, 1)])
  expect_equal(as.list(x[-1]), wanted[-1])
  expect_equal(x[["c"]], wanted$c)
  expect_equal(lapply(c(x, x[2]), length), lapply(c(wanted, wanted[2]), length))
  expect_named(stats::setNames(x, 3:1), c("3", "2", "1"))
  for (i in list(4, NA, "z", c(TRUE, FALSE))) {
    expect_lode_error(x[i], "subscript")
  }
  expect_lode_error(x[1, ], "one subscript")
  expect_match(printed(x), "3 baskets with 3 different items")
  expect_match(printed(x[0]), "0 baskets")
  expect_equal(drawn(plot(x))[[1]]$xmax, c(2, 2, 1) / 3)
})

test_that("Groceries has its published summary", {
  x <- as_baskets(groceries())
  expect_equal(
    unlist(summary(x)),
    c(baskets = 9835, items = 169, entries = 43367, median_size = 3, max_size = 32, repeats = 2824)
  )
  top <- head(count_items(x), 5)
  expect_equal(top$item, c("whole milk", "other vegetables", "rolls/buns", "soda", "yogurt"))
  expect_equal(top$count, c(2513, 1903, 1809, 1715, 1372))
  expect_equal(
    lengths(lapply(x$item_info[c("level2", "level1")], unique)),
    c(level2 = 55, level1 = 10)
  )
})

test_that("base functions see the baskets, not their storage", {
  x <- as_baskets(wanted)
  expect_equal(unlist(x), unlist(wanted))
  expect_equal(lengths(x), lengths(wanted))
  expect_identical(unique(c(x, x)), x)
  expect_lode_error(x[[1]] <- "a", "cannot be changed")
})

test_that("rows of items and long matrices are not taken for something else", {
  wide <- data.frame(V1 = c("milk", "tea", "tea"), V2 = c("bread", "", "milk"))
  expect_lode_error(as_baskets(wide), "format = \"basket\"")
  expect_equal(as.list(as_baskets(wide, format = "basket")), unname(wanted))
  expect_lode_error(as_baskets(cbind(tid = c(1, 1, 2), item = c(10, 11, 10))), "as.data.frame")
})
