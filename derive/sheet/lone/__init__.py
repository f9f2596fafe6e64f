"""What a lone formula stands for under a model, when it is to be computed rather than judged.

A verdict may rest on the likeliest reading. A number may not: every doubt here is refused.
"""
