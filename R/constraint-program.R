# A constraint's tree as the program that the core runs (src/core/patterns/constraint.h).

program_ops <- c(
  "constant",
  "sum",
  "min",
  "max",
  "mean",
  "range",
  "add",
  "subtract",
  "multiply",
  "divide",
  "<=",
  "<",
  "==",
  "!=",
  "both",
  "either"
)

# What a miner needs of `where`: its `program`, the items of which one is `required`, and its
# `text`. `parents` forbids an item together with an ancestor.
as_constraint <- function(quosure, items, baskets, sides, parents = integer()) {
  size <- length(baskets$labels)
  if (is.null(quosure) && !is.null(items)) {
    stop_lode("{.arg items} gives attributes for {.arg where}, which is missing.")
  }
  tree <- if (!is.null(quosure)) {
    parse_constraint(
      quosure,
      constraint_scope(baskets$labels, items %||% baskets[["item_info"]], sides)
    )
  }
  if (is.null(tree)) {
    return(list(
      program = if (length(parents) > 0) constraint_program(NULL, size, parents),
      required = logical()
    ))
  }
  list(
    program = constraint_program(tree, size, parents),
    required = required_items(tree, size),
    text = condition_text(tree)
  )
}

constraint_program <- function(tree, size, parents = integer()) {
  steps <- if (!is.null(tree)) program_steps(tree)
  field <- function(name, absent) vapply(steps, function(step) step[[name]] %||% absent, absent)
  values <- lapply(steps, `[[`, "values")
  reads <- !vapply(values, is.null, NA)
  list(
    op = match(field("op", ""), program_ops),
    side = match(field("side", "both"), c("both", "left", "right")),
    attribute = pmax(cumsum(reads), 1L),
    value = field("value", 0),
    attributes = matrix(as.double(unlist(values)), size, sum(reads)),
    parents = as.integer(parents)
  )
}

program_steps <- function(node) {
  if (is.null(node[["args"]])) {
    return(list(node))
  }
  node <- facing_up(node)
  # A mean is bounded best around the constant that it is compared with.
  for (i in which(vapply(node$args, `[[`, "", "op") == "mean")) {
    limit <- node$args[[3 - i]]
    if (limit$op == "constant" && is.finite(limit$value)) node$args[[i]]$value <- limit$value
  }
  c(program_steps(node$args[[1]]), program_steps(node$args[[2]]), list(node["op"]))
}

# `a > b` as `b < a`.
facing_up <- function(node) {
  if (node$op %in% c(">", ">=")) {
    node$op <- chartr(">", "<", node$op)
    node$args <- rev(node$args)
  }
  node
}

# The parts of a condition that are joined by the given operators.
condition_parts <- function(node, joints = "both") {
  if (node$op %in% joints) do.call(c, lapply(node$args, condition_parts, joints)) else list(node)
}

condition_text <- function(node, within = "either") {
  if (!node$op %in% c("both", "either")) {
    return(node$text)
  }
  text <- paste(
    unique(vapply(node$args, condition_text, "", node$op)),
    collapse = if (node$op == "both") " & " else " | "
  )
  if (node$op == "either" && within == "both") paste0("(", text, ")") else text
}

# The smallest group of items of which every pattern must hold one, or nothing. The search starts
# from these, which is how a succinct, monotone condition is pushed.
required_items <- function(tree, size) {
  groups <- lapply(condition_parts(tree), function(part) {
    form <- simple_form(part)
    if (is.null(form)) {
      return(NULL)
    }
    if (paste(form$aggregate$op, form$bound) %in% c("max least", "min most")) {
      return(core_items_satisfy(constraint_program(part, size), size))
    }
    if (isTRUE(form$aggregate$test) && form$bound == "least" && form$value > 0) {
      form$aggregate$values > 0
    }
  })
  groups <- Filter(Negate(is.null), groups)
  if (length(groups) == 0) logical() else groups[[which.min(vapply(groups, sum, 1))]]
}

# For an aggregate that is bounded by a constant: the `aggregate`, its `value`, and whether that is
# the `most` or the `least`.
simple_form <- function(node) {
  node <- facing_up(node)
  ops <- vapply(node$args, `[[`, "", "op")
  place <- which(ops %in% aggregates)
  if (node$op %in% c("<", "<=") && length(place) == 1 && ops[3 - place] == "constant") {
    list(
      aggregate = node$args[[place]],
      value = node$args[[3 - place]]$value,
      bound = c("most", "least")[place]
    )
  }
}
