"""What solves a criterion of the user's own on data. It needs only numpy.

equations, special    what the derivation generates, and the functions that it may call
columns               from the user's data to the criterion's columns
basis                 the criterion and its derivatives, in coordinates that keep their digits
iteration, starts     Newton's method, and where it begins
inspection            each row's score, and whether a point is an optimum that the data determine
solving, diagnosis    the estimates, or the reason why there are none
estimator, estimates  what users call, and what they get
"""
