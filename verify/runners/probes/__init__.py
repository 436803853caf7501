"""Small programs that run inside the project's own runners and write down what happened.

They work through any wrapper, because the environment loads them. Each writes JSON into the folder
``MESH_REPORTS`` and then hides that variable, so that a runner started by a test isn't counted.
A ``.started`` file with no report beside it shows that a runner was cut short.
Those in ``python/`` run on the project's interpreter, which may be as old as 3.8.
"""
