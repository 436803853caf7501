"""Dialog Mesh: contracts, verified claims and recall between coding agents.

The supported interface is the ``mesh`` command and its ``--json`` output. Modules are internal.
"""

__all__ = ["__version__"]
__version__ = "0.3.0"
