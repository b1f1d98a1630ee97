# A random condition over the attributes `a` (both signs) and `b` (positive), in whole numbers so
# that plain R evaluates it exactly.
random_condition <- function(sides, labels, depth = 2) {
  pick <- function(choices) choices[[sample.int(length(choices), 1)]]
  if (depth > 0 && runif(1) < 0.55) {
    joined <- call(
      pick(c("&", "&", "|")),
      random_condition(sides, labels, depth - 1),
      random_condition(sides, labels, depth - 1)
    )
    return(if (runif(1) < 0.25) call("!", call("(", joined)) else call("(", joined))
  }
  side <- function() as.name(pick(sides))
  column <- function() call("$", side(), as.name(pick(c("a", "b"))))
  number <- function() {
    if (runif(1) < 0.12) {
      call("length", side())
    } else {
      call(pick(c("sum", "min", "max", "mean", "range")), column())
    }
  }
  compare <- function(a, b) call(pick(c("<", "<=", ">", ">=", "<=", ">=", "==", "!=")), a, b)
  limit <- sample(-4:9, 1)
  pick(list(
    compare(number(), limit),
    compare(number(), limit),
    compare(limit, number()),
    compare(number(), number()),
    compare(call(pick(c("+", "-", "*")), call("sum", column()), call("max", column())), limit),
    call(pick(c("all", "any")), compare(column(), limit)),
    call("%in%", pick(labels), side()),
    call(pick(c("all", "any")), call("%in%", sample(labels, 2), side())),
    call("all", call("%in%", side(), sample(labels, 4)))
  ))
}

# Evaluates a condition for one pattern with base R. `sides` is a named list of item vectors.
reference_condition <- function(condition, sides, attributes) {
  or_na <- function(fun) function(values) if (length(values) == 0) NA else fun(values)
  functions <- list(
    min = or_na(min),
    max = or_na(max),
    mean = or_na(function(values) sum(values) / length(values)),
    range = or_na(function(values) max(values) - min(values)),
    "$" = function(items, name) attributes[items, as.character(substitute(name))]
  )
  isTRUE(eval(condition, c(sides, functions), baseenv()))
}

random_attributes <- function(labels) {
  data.frame(
    a = sample(-5:6, length(labels), TRUE),
    b = sample(7, length(labels), TRUE),
    row.names = labels
  )
}
