"""What runs a derivation's formulas on data. It needs only numpy; exported modules carry a copy.

design, dummies, variance       a model and the options of its fit, as the kernel needs them
cells, labels, reading, sample  from the user's data to blocks of numbers
effects, absorbing              those numbers without the effects that the model absorbs
products, moments, slices       the sums of products: fast, or to as many digits as are asked for
precision, system, attempt      the derived equations, solved at one precision
meat, scores                    a robust covariance: for any scores, and for those of least squares
trust, collinearity, solving    how many digits a sample needs, and whether it can be fitted at all
estimator, short, groups        what users call
result, workings, table         what they get
wald, prediction                what they do next
batch, bounded, statistic       compiled formulas
"""
