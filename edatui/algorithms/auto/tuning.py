"""The numbers that `auto` is tuned by, each with its reason."""

# The incumbent

#: The view shows this many records, and fewer where they would hold more symbols than this.
SHOWN_RECORDS, SHOWN_SYMBOLS = 16, 2**18
#: Its draws once noise is noticed: the fewest that give the noise's size within a factor of two.
FIRST_DRAWS = 4
#: A race ends at a lead of this many standard errors, or else at this many draws of the rival,
#: by when the two are so close that either will do.
SURE_LEAD, MOST_RACE_DRAWS = 3.0, 8

# The first climb

#: The first tries, which tell whether the string is on a wide plateau.
FIRST_TRIES = 16
#: It is, if so many of them change nothing. A model's choice holds more of those that matter.
FLAT_TRIES, FLAT_GUIDED_TRIES = 14, 11
#: A batch grows by one for this many tries in a row with no gain: slowly in the first sweep, where
#: a gain makes the rest of its batch stale, and faster later, when gains are rare.
FIRST_CAUTION, LATER_CAUTION = 16, 3
#: A longer batch would save a vectorised function little more.
LARGEST_CLIMB_BATCH = 32
#: Tries for each worker in a batch. Joining its gains takes one more round, which this dilutes.
TRIES_PER_WORKER = 3
#: Equal strings are taken for this many sweeps, or a climb over plateaus would go on for long.
DRIFTING_SWEEPS = 2.5
#: With no more positions than this, single changes cover the space about as fast as any move.
FEW_POSITIONS = 8
#: A plateau is left after this many redraws in a row that change nothing, and up to this many
#: times as many where it has brought gains.
PLATEAU_PATIENCE, MOST_PLATEAU_PATIENCE = 64, 8
#: Once this many redraws have changed nothing, one in this many also takes in about this many
#: positions that do matter, since a gain may need those too.
WIDENING, WIDEN_EVERY, WIDENED_BY = 4, 2, 4
#: So many failed redraws in a row are rarely chance, even where one string in ten fails.
BLAMED_FAILURES = 3
#: It changes these shares of the cheapest positions at once, and those before the widest gaps in
#: their losses, where a group of like positions is likely to end.
CHANGED_SHARES, WIDEST_GAPS = (1 / 2, 1 / 4, 1 / 8), 2
#: In standard deviations of the noise: a smaller difference of two draws counts as none.
TIE_WIDTH = 4.0

# Annealing

#: Its evaluations for each of P3's: enough to come back from a bad start, and few enough that P3
#: can still find what annealing cannot.
LEAST_ANNEALING_SHARE, MOST_ANNEALING_SHARE = 0.02, 3.0
#: Its share grows by 1 in this many sweeps, so that P3 first gets the time for an easy problem;
#: sooner where most pairs interact, which leaves P3 few groups to mix.
RAMP_SWEEPS, DENSE_RAMP_SWEEPS = 60, 20
#: Its share once it has spent as much as the others needed to beat it. It falls with the square.
EVEN_PACE_SHARE = 0.1
#: A cycle has this many temperatures. The first one lasts this many sweeps, and each is this much
#: longer than the last, since the length that a problem needs is unknown.
STAGES, FIRST_SWEEPS, CYCLE_GROWTH = 8, 4.0, 1.4
#: The share of losing moves that pass at a cycle's start: this much for each of its sweeps, so that
#: it has time to cool again, and at most this, beyond which the string is forgotten.
HEAT_PER_SWEEP, HOTTEST = 1 / 200, 0.08
#: The losing moves that pass in a sweep at a cycle's end, so that it ends near a local optimum.
LAST_LOSSES_PER_SWEEP = 0.2
#: The temperature is set from this many latest losses, as their size changes with the string.
KEPT_LOSSES = 128
#: The chance of taking an equal string. Below 1, or a sweep would only invert a plateau.
TIE_CHANCE = 0.9
#: Repeats are free, so a turn is also limited in moves, to about a millisecond of them.
MOST_TURN_MOVES = 2**14
#: Its share under noise, where it cannot tell a gain from luck.
NOISY_ANNEALING_SHARE = 0.01

# P3

#: Beyond this, its tables of pairs are too slow and too large to be a fallback.
MOST_PYRAMID_POSITIONS = 10_000
#: It is given another method's record only once the evaluations have grown by this factor, since
#: a run of near copies would crowd its levels.
SHARING_GROWTH = 1.2
#: One in this many of its starts is random, so that it does not rest on the model alone.
RANDOM_START_EVERY = 4
#: A string of the model is judged against the mean of this many of its latest climbs.
RECENT_CLIMBS = 8

# Groups in the ends of P3's climbs

#: The most optima that are kept, and the most positions whose pairs are all tested: both for time.
MOST_OPTIMA, MOST_TESTED_POSITIONS = 1024, 2000
#: The chance that any pair of independent positions passes the test.
FALSE_LINK_CHANCE = 1e-4
#: A link explains this share of a position's entropy. Weaker ones arise with no interaction, from
#: climbs that a lucky score ended early.
LEAST_LINK_STRENGTH = 0.2
#: The test is repeated once the optima have grown by this share, since fewer change little.
OPTIMA_REGROWTH = 1 / 8
