"""The work behind each route. A job takes plain data, runs in a worker process, and gives a `Reply` or a `Fault`."""
