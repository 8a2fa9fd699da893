"""What a worker process tells its parent: one byte for the kind, and then any pickled content."""

#: The task is loaded.
READY = b"r"
#: A job has ended; with its outcome.
OUTCOME = b"o"
#: Comes before that, if a job whose output is wanted has printed; with the sizes of both streams.
PRINTED = b"s"
#: The rest of the chunk will not be started, as its time is up.
GAVE_BACK = b"g"
#: The time from one of these to the other is not the job's own.
PAUSE, RESUME = b"p", b"c"
#: The task could not be loaded, or raised; with the error for the pool's owner.
ERROR = b"e"
