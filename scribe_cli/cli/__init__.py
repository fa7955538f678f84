"""The command line. A command declares its `options`, calls the API once, and hands the result to a `session`."""
