"""Small programs that run inside the project's own runners and write down what happened.

They work through any wrapper, because the environment loads them. Each writes JSON into the folder
``MESH_REPORTS`` and then hides that variable, so that a runner started by a test isn't counted.
A report's ``cases`` are each a name, a status and what was said of it. A ``.started`` file with no
report beside it shows that a runner was cut short. In an experiment, the file ``experiment`` there
names the tests that are wanted, and the linters to pass over. A probe may run more tests than that.
Those in ``python/`` run on the project's interpreter, which may be as old as 3.8.
"""
