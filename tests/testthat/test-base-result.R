for (file in list.files(test_path("fixtures"), "^format-.*[.]rds$")) {
  test_that(paste("the objects in", file, "open whole"), {
    saved <- readRDS(test_path("fixtures", file))
    expect_equal(lapply(saved$objects, as.data.frame), saved$tables)
    for (object in saved$objects) {
      expect_output(print(object))
      expect_output(str(object))
      expect_gt(nrow(drawn(plot(object))[[1]]), 0)
    }
  })
}

test_that("saved clusterings and patterns can be computed with", {
  saved <- saved_objects("kmeans-patterns")
  expect_equal(predict(saved$kmeans, c(80, 15)), 2)
  expect_length(drop_redundant(saved$rules), 4)
  expect_length(mine_itemsets(saved$baskets, min_count = 2), 13)
})

test_that("an object of a later format asks for an update", {
  later <- structure(as_baskets(nine_baskets), lode_format = format_version + 1L)
  expect_lode_error(mine_rules(later), "newer version")
})

damage <- function(x, path, change) {
  fields <- unclass(x)
  fields[[path]] <- change(fields[[path]])
  structure(fields, class = class(x))
}

test_that("damaged objects give an error, never a crash", {
  changes <- list(
    function(v) v + 1000L,
    function(v) -v - 1L,
    function(v) v[-1],
    as.double,
    function(v) v * NA
  )
  rules <- mine_rules(nine_baskets, min_count = 2, confidence = 0.7)
  for (change in changes) {
    for (field in c("offsets", "items")) {
      expect_lode_error(mine_itemsets(damage(as_baskets(nine_baskets), field, change)), "damaged")
    }
    for (path in list("lhs", "rhs", c("tree", "parent"), c("tree", "item"))) {
      expect_lode_error(as.data.frame(damage(rules, path, change)), "damaged")
      expect_lode_error(drop_redundant(damage(rules, path, change)), "damaged")
    }
  }
  expect_lode_error(mine_itemsets(damage(as_baskets(nine_baskets), "items", rev)), "damaged")
})
