supports <- c(chess = 0.5, mushroom = 0.1, retail = 1e-4, T10I4D100K = 1e-4, "BMS-WebView-2" = 2e-4)
file_of <- function(name) paste0("itemsets/", name, ".dat.gz")
data_path <- function(file) file.path(Sys.getenv("LODE_DATA"), file)
reader <- function(name) {
  file <- file_of(name)
  function() lode::read_baskets(data_path(file))
}

# Sums that do not depend on the order of the patterns or the items, but on what each holds.
checksums <- function(x) {
  if (!isS4(x)) {
    x <- lode::as_arules(x)
  }
  weigh <- function(sets) {
    weights <- sin(rank(arules::itemLabels(sets)))
    as.vector(Matrix::crossprod(sets@data, weights))
  }
  if (methods::is(x, "transactions")) {
    return(c(length(x), sum(weigh(x) * sqrt(seq_along(x)))))
  }
  marks <- if (methods::is(x, "rules")) weigh(x@lhs) * (3 + weigh(x@rhs)) else weigh(x@items)
  list(length(x), sum(marks^2 * arules::quality(x)$support))
}

peer <- function(run) list(prepare = lode::as_arules, run = run, answer = checksums)
quiet <- list(verbose = FALSE)
targets <- c(
  frequent = "frequent itemsets",
  closed = "closed frequent itemsets",
  maximal = "maximally frequent itemsets"
)

run_eclat <- function(x, support, target) {
  arules::eclat(x, list(support = support, maxlen = 50, target = target), quiet)
}

run_apriori <- function(x, support, ...) {
  arules::apriori(x, list(support = support, maxlen = 50, maxtime = 0, ...), control = quiet)
}

# The peer that is likely to win goes first, so that the other can be stopped early.
mining <- function(input, support, what, dense, ...) {
  peers <- if (what == "rules") {
    list(
      "arules::apriori" = peer(function(x) run_apriori(x, support, confidence = 0.9, minlen = 2)),
      "eclat + ruleInduction" = peer(function(x) {
        # It divides rounded supports, and so loses rules that are exactly on the threshold.
        itemsets <- run_eclat(x, support, targets[["frequent"]])
        arules::ruleInduction(itemsets, confidence = 0.9 - 1e-10)
      })
    )
  } else {
    list(
      "arules::apriori" = peer(function(x) run_apriori(x, support, target = targets[[what]])),
      "arules::eclat" = peer(function(x) run_eclat(x, support, targets[[what]]))
    )
  }
  run <- if (what == "rules") {
    function(x) lode::mine_rules(x, support, 0.9, max_rhs = 1)
  } else {
    function(x) lode::mine_itemsets(x, support, target = what)
  }
  list(
    input = input,
    needs = "arules",
    lode = list(run = run, answer = checksums),
    peers = if (dense) rev(peers) else peers,
    ...
  )
}

cases <- list()
for (name in names(supports)) {
  for (what in c(names(targets), if (name != "BMS-WebView-2") "rules")) {
    cases[[paste(what, name)]] <- do.call(
      mining,
      list(
        reader(name),
        supports[[name]],
        what,
        !name %in% c("retail", "T10I4D100K"),
        target = 4,
        group = "itemsets and rules",
        files = file_of(name)
      )
    )
  }
}

for (name in names(supports)) {
  cases[[paste("apriori", name)]] <- local({
    support <- supports[[name]]
    list(
      target = 2,
      needs = "arules",
      files = file_of(name),
      input = reader(name),
      lode = list(
        run = function(x) lode::mine_itemsets(x, support, algorithm = "apriori"),
        answer = checksums
      ),
      peers = list(
        "arules::apriori" = peer(function(x) {
          run_apriori(x, support, target = targets[["frequent"]])
        })
      )
    )
  })
}

# A constraint on random prices from 1 to 100, pushed into the search or applied after it.
constrained <- function(name, miner, support, where, target = 10, ...) {
  contender <- function(push) {
    list(answer = checksums, run = function(input) {
      miner(input$x, support, ..., where = !!where, items = input$items, push = push)
    })
  }
  list(
    target = target,
    needs = "arules",
    files = file_of(name),
    lode = contender(TRUE),
    peers = list("push = FALSE" = contender(FALSE)),
    input = function() {
      x <- reader(name)()
      items <- lode::count_items(x)["item"]
      list(x = x, items = cbind(items, price = round(runif(nrow(items), 1, 100), 2)))
    }
  )
}

cases <- c(
  cases,
  list(
    "pushed sum chess" = constrained("chess", lode::mine_itemsets, 0.5, quote(sum(price) < 100)),
    "pushed mean mushroom" = constrained(
      "mushroom",
      lode::mine_itemsets,
      0.05,
      quote(mean(price) > 80)
    ),
    "pushed min T10I4D100K" = constrained(
      "T10I4D100K",
      lode::mine_itemsets,
      5e-5,
      quote(min(price) > 80)
    ),
    "pushed 2-var chess" = constrained(
      "chess",
      lode::mine_rules,
      0.55,
      quote(sum(lhs$price) < min(rhs$price)),
      max_rhs = 1
    ),
    "pushed loose chess" = constrained(
      "chess",
      lode::mine_itemsets,
      0.5,
      quote(sum(price) < 600),
      target = 1
    )
  )
)

# Many rows of correlated attributes, as in a survey.
survey <- function() {
  types <- matrix(sample(4, 6 * 25, replace = TRUE), 6)[sample(6, 2e5, replace = TRUE), ]
  noisy <- runif(length(types)) < 0.25
  types[noisy] <- sample(4, sum(noisy), replace = TRUE)
  lode::as_baskets(as.data.frame(matrix(letters[types], ncol = 25)), format = "table")
}

zipf_lists <- function(n, items, size) {
  owner <- sample.int(n, n * size, replace = TRUE)
  picks <- sample.int(items, n * size, replace = TRUE, prob = 1 / seq_len(items))
  unname(lapply(split(paste0("p", picks), owner), unique))
}

as_text <- function(name, mine) {
  answer <- function(table) list(gsub(" ", "", as.character(table[[1]])), table$support)
  list(
    target = 5,
    needs = "arules",
    files = file_of(name),
    input = function() mine(reader(name)()),
    lode = list(run = as.data.frame, answer = answer),
    peers = list(
      DATAFRAME = list(
        prepare = lode::as_arules,
        run = function(x) arules::DATAFRAME(x),
        answer = answer
      )
    )
  )
}

small <- function() lode::shop_baskets[1:150]

c(
  cases,
  list(
    "frequent survey 2e5 x 25" = mining(survey, 0.04, "frequent", TRUE, target = 4),
    "frequent zipf 1e6" = mining(
      function() lode::as_baskets(zipf_lists(1e6, 5e4, 8)),
      1e-4,
      "frequent",
      FALSE,
      target = 4
    ),
    "small itemsets" = mining(small, 0.03, "frequent", TRUE, target = 1, within = 0.002),
    "small rules" = mining(small, 0.03, "rules", FALSE, target = 1, within = 0.002),
    "read retail" = list(
      target = 30,
      needs = "arules",
      files = file_of("retail"),
      input = function() data_path(file_of("retail")),
      lode = list(run = lode::read_baskets, answer = checksums),
      peers = list(
        read.transactions = list(
          run = function(path) arules::read.transactions(path),
          answer = checksums
        )
      )
    ),
    "convert 2e5 lists" = list(
      target = 2,
      needs = "arules",
      input = function() zipf_lists(2e5, 1e4, 8),
      lode = list(run = lode::as_baskets, answer = checksums),
      peers = list(
        transactions = list(run = function(x) arules::transactions(x), answer = checksums)
      )
    ),
    "text of mushroom itemsets" = as_text("mushroom", function(x) lode::mine_itemsets(x, 0.1)),
    "text of T10I4D100K rules" = as_text("T10I4D100K", function(x) {
      lode::mine_rules(x, 1e-4, 0.9, max_rhs = 1)
    })
  )
)
