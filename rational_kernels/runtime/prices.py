"""What the planner chooses among, and the prices that it chooses by.

Prices are seconds on one core. `make bench SUITES=prices` measures those afresh and prints
them beside these; the shares and sizes are set by hand. Only ratios of prices decide anything,
so a faster computer needs no other table.
"""

ROUTES = ("auto", "features", "pairwise", "reference")
SOLVERS = ("auto", "gram", "linear", "cache", "operator")

# The features route
WALK_SET_UP = 1.5e-3
WALK_STEP = 1.1e-8  # moving one partial path, or three window starts
WALK_NODE = 7.5e-8  # visiting one node of the trie of outputs
SORTING = 1.4e-8  # preparing one non-zero of Φ for the Gram product
PRODUCT = 1.4e-9  # one multiplication through the inverted index
DENSE_SHARE, BYTE_SHARE = 0.05, 0.018  # the same in BLAS and in bytes, as parts of that price
PASS_SHARE = 0.4  # and one more pass over an entry of the matrix

# The pairwise route
PAIRWISE_SET_UP, PAIR = 1.4e-3, 8e-8
SQUARING = 1.5e-6  # a pair of T's arcs that write the same symbol
INTERPRETED_STATE, INTERPRETED_TERM = 1e-9, 7e-9
COMPILE, COMPILE_TERM = 8e-3, 2e-4
LANE_ROW, LANE_CELL, LANE_TERM, LANE_TABLE = 1.2e-8, 2.5e-10, 1.5e-11, 2e-10
# For each state that a row keeps: the first few stay in registers, and the rest do not.
REGISTERS, LANE_KEPT, LANE_SPILLED = 6, 6e-11, 3.8e-10

# Window kernels
LANES_SET_UP, BYTE_STEP = 4e-3, 2.8e-9  # moving a window one place in 64 lanes
LANE_FILL = 1.5e-8  # laying one symbol of a strand out in its lane, for K(x, x)
NOTE = 1.2e-8  # noting a place at which some lane has enough matches
HIT, LINK = 5e-9, 1.5e-9  # valuing one pair of windows: by its count; or for each place and state
TABLE_SET_UP, CELL_PASS = 2e-2, 2.2e-10  # one multiplication for each cell of a table
LISTING, CELL_ACCESS = 5e-9, 1.2e-9  # finding a window's cell; adding to it or reading it
WEIGHTED_WALK = 3  # the features route takes this many times as long with position weights

# The reference route
COMPOSITION, COMPOSED_STATE = 2e-4, 3e-8

# Training
ENTRY = 8e-9  # making, scaling and checking one entry of a Gram matrix
DISK_ENTRY = 5e-8  # writing one and reading it back
SMO = 2e-9  # times inputs², for two classes
ASSEMBLY = 2.5e-8  # putting one non-zero into the feature matrix
DESCENT, DESCENT_IN_LANES = 7e-8, 1.2e-7  # all passes over a non-zero: for one problem; for eight
DESCENT_WIDE, CACHED_WEIGHTS = 1e-7, 2e6  # and what is added from that many features on
ALIKE = 0.15  # passes double when the mean cosine between inputs is this near to 1
SEARCH, SEARCH_INPUT = 1.2e-3, 3e-7  # the operator solver's own work on a product
PRODUCTS = 30  # that it takes on 2,000 inputs at C = 1; more with the cube root of either
WEIGHT = 5e-9  # making one weight of a model

# Bytes
NONZERO_BYTES = 12  # in the feature matrix
BLOCK_BYTES = 56  # for each non-zero of a walk's block, with its copies and its part in the product
FEATURE_BYTES = 24  # its nodes in the trie, and their copies while a table is put together
WALK_BYTES = 20e6  # the system gives large buffers 2 MB at a time, however little is used

# Policies
WEIGHTS_SHARE = 0.6  # of the budget; dense weights are held twice while they are put together
SAMPLING_SHARE = 0.05  # of a job's price, at most, goes on a sample of its features
CELL_FEATURES = 8  # a model keeps a table of windows if a symbol starts this many features
CACHED_CELLS = 100_000  # a larger table is multiplied in single precision for the first steps
OPERATOR_MARGIN = 1.25  # the operator solver's price is the least certain, so it must win by this
BRIEF = 0.01  # seconds that nobody misses. SMO, whose bias is not regularised, may lose by this
ROW_BATCH = 64  # rows of the matrix that SMO can usefully ask for at once
DISK_PATIENCE = 0.25  # of the price of a matrix goes on single rows before it is written to disk
LONG_JOB = 1800  # seconds, from which a job announces its price
