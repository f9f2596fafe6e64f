"""From a term of the calculus to a function of the data.

`entries` writes out its matrices, `centring` finds a form that large offsets do not disturb, and
`code` prints each form as Python.
"""
