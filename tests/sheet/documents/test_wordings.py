"""Short documents, each about one way in which words or letters change what a line means.

A line that ends in ✓ must be proved, in ✗ refuted, and in ? neither.
"""

from textwrap import dedent

import pytest

import derive

SIMPLE = r"$$y_i = \beta_0 + \beta_1 x_i + u_i$$" + "\n"
TWO = r"$$y_i = \beta_0 + \beta_1 x_{1i} + \beta_2 x_{2i} + u_i$$" + "\n"
MARKS = {"proved": "✓", "refuted": "✗"}

DOCUMENTS = {
    "a run-in title names a criterion until the next one": (SIMPLE, r"""
        **Ridge.** With a penalty $\lambda$,
        $$\hat\beta_1 = S_{xy} / (S_{xx} + \lambda)$$ ✓

        **Proof.** It is no harder.
        $$\sum x_i \hat u_i = 0$$ ✗

        **Residuals.** Plainly
        $$\sum x_i \hat u_i = 0$$ ✓
    """),
    "a sentence turns its paragraph to another criterion": (SIMPLE, r"""
        Now force the line to pass through zero, which gives
        $$\hat\beta_1 = \sum x_i y_i / \sum x_i^2$$ ✓
        $$\sum \hat u_i = 0$$ ✗

        To sum up,
        $$\sum \hat u_i = 0$$ ✓
    """),
    "a criterion that no line has borne out proves and refutes nothing": (SIMPLE, r"""
        For a fit without an intercept we find
        $$\sum \hat u_i = 0$$ ?
    """),
    "the intercept returns after the heading that took it": (SIMPLE, r"""
        # Through the origin
        $$\hat\beta_1 = \sum x_i y_i / \sum x_i^2$$ ✓
        $$E(\sum \hat u_i^2) = (n - 2) \sigma^2$$ ✗
        # Exercises
        $$\hat\beta_1 = S_{xy} / S_{xx}$$ ✓
        $$\hat\beta_1 = \sum x_i y_i / \sum x_i^2$$ ?
        # When the line does not pass through the origin
        $$\sum \hat u_i = 0$$ ✓
    """),
    "a heading returns to ordinary least squares": (SIMPLE, r"""
        # Instrumental variables
        $$\hat\beta_1 = S_{zy} / S_{zx}$$ ✓
        $$\sum z_i \hat u_i = 0$$ ✓
        # OLS again
        $$E(\hat\beta_1) = \beta_1$$ ✓
    """),
    "data that are centred in words": (SIMPLE, r"""
        Both variables have been centred.

        Now
        $$\hat\beta_1 = \sum x_i y_i / \sum x_i^2$$ ?
        $$S_{xx} = \sum x_i^2 + n \bar x^2$$ ✗

        If the data are centred, then $\hat\beta_1 = \sum x_i y_i / \sum x_i^2$. ✓
    """),
    "a design that is orthogonal in words": (TWO, r"""
        # Problem
        The design is orthogonal.

        Find a slope.
        $$\hat\beta_1 = S_{1y} / S_{11}$$ ?

        In general
        $$\hat\beta_2 = S_{2y} / S_{22}$$ ✗
    """),
    "a perfect fit excuses a line only where it is supposed": (SIMPLE, r"""
        # Problem
        Suppose that the points lie exactly on a line.

        Show that
        $$S_{xy}^2 = S_{xx} S_{yy}$$ ?
        # Fit
        A perfect fit is rare.
        $$S_{xx} S_{yy} = S_{xy}^2$$ ✗
    """),
    "a condition waits for the paragraph that uses it": (SIMPLE, r"""
        Suppose that $\bar x = 0$.

        Solution:
        $$\hat\beta_0 = \bar y$$ ?
        # Next
        $$\hat\beta_0 = \bar y$$ ✗
    """),
    "the usual assumptions suppose no formula": (SIMPLE, r"""
        Under the classical assumptions
        $$Var(\hat\beta_1) = \sigma^2 / \sum x_i^2$$ ✗
    """),
    "a loose word of condition does not hide a slip": (SIMPLE, r"""
        The estimates satisfy
        $$\hat\beta_0 = \bar y + \hat\beta_1 \bar x$$ ✗

        Se obtiene
        $$\hat\beta_1 = S_{xx} / S_{xy}$$ ✗

        Suppose that
        $$\hat\beta_1 = S_{xx} / S_{xy}$$ ?

        We cannot know the errors, so we use
        $$\sum \hat u_i x_i = \sum \hat u_i^2$$ ✗
    """),
    "least squares under a title that names other methods": (SIMPLE, r"""
        # Linear and logistic regression
        ## Least squares
        $$\hat\beta_1 = S_{xx} / S_{xy}$$ ✗
        ## Time series
        $$Var(\hat\beta_1) = 2 \sigma^2 / S_{xx}$$ ?
    """),
    "a new model may have the classical errors again": (SIMPLE, r"""
        $$Var(u_i) = \sigma_i^2$$
        # Another line
        $$y_i = \gamma x_i + u_i$$
        $$Var(\hat\gamma) = \sigma^2 / \sum x_i^2$$ ✓
    """),
    "a time trend": ("$$y_t = a + b t + u_t$$\n", r"""
        $$\bar t = (T + 1) / 2$$ ✓
        $$\bar t = T / 2$$ ✗
        $$\sum_{t=1}^T (t - \bar t)^2 = T (T^2 - 1) / 12$$ ✓
        $$\hat b = 12 \sum (t - \bar t) y_t / (T^3 - T)$$ ✓
        $$\sum_{t=0}^{T-1} t = T (T - 1) / 2$$ ?
    """),
    "a regressor called t": ("$$m_i = a + b t_i + c p_i + u_i$$\n", r"""
        $$S_{tm} = \hat b S_{tt} + \hat c S_{tp}$$ ✓
    """),
    "letters of the sheet's own for rows, their number and the error": ("", r"""
        $$C_h = \alpha + \beta Y_h + Z_h, \quad Var(Z_h) = \tau^2$$
        $$\sum_h Y_h = H \bar Y$$ ✓
        $$Var(\hat\beta) = \tau^2 / \sum_h (Y_h - \bar Y)^2$$ ✓
        $$Var(\hat\beta) = \tau^2 / \sum_h Y_h^2$$ ✗
    """),
    "a slope called k": ("$$F_i = k x_i + u_i$$\n", r"""
        $$\hat k = \sum x_i F_i / \sum x_i^2$$ ✓
        $$\sum \hat u_i = 0$$ ✗
    """),
    "a side regression that only its residual states": (TWO, r"""
        $$\hat v_i = x_{1i} - \hat\pi_0 - \hat\pi_1 x_{2i}$$
        $$\hat\pi_1 = S_{12} / S_{22}$$ ✓
        $$\hat\beta_1 = \sum \hat v_i y_i / \sum \hat v_i^2$$ ✓
        $$x_{2i} = \hat a_0 + \hat a_1 x_{1i} + \tilde x_{2i}$$
        $$\sum \tilde x_{2i} x_{1i} = 0$$ ✓
    """),
    "the spread of y is no criterion": ("", r"""
        $$S_{yy} = \sum (y_i - \bar y)^2$$ ✓
        $$S_{yy} = \sum y_i^2 - \sum y_i^2 / n$$ ✗
    """),
    "weights that are defined in two ways": (SIMPLE, r"""
        $$k_i = (\bar x - x_i) / S_{xx}$$
        $$\sum k_i = 0$$ ✓
        $$k_i = (x_i - \bar x) / S_{xx}$$ ✗
        $$\sum k_i x_i = 1$$ ?
    """),
    "a derivative at a point": ("", r"""
        Minimise $$E(m, b) = \sum (m x_i + b - y_i)^2$$
        $$\frac{\partial E}{\partial b}(m, b) = 2 \sum (m x_i + b - y_i)$$ ✓
        $$\frac{\partial E}{\partial m}(m, b) = 2 \sum (m x_i + b - y_i)$$ ✗
    """),
    "a prediction with no mark": (SIMPLE, r"""
        $$Var(\hat y) = \sigma^2 (1/n + (x_0 - \bar x)^2 / S_{xx})$$ ✓
        $$\hat\beta_1 = r SD_y / SD_x$$ ✓
    """),
    "a display after a named symbol": ("", r"""
        Solve for $b$
        $$-\sum (x_i - \bar x) = 0$$ ✓
    """),
    "rows in round brackets": ("Q(i) = alpha + beta*P(i) + eps(i)\n", """
        b = SUM (P(i) - Pbar)*Q(i) / SUM (P(i) - Pbar)^2 ✓
    """),
    "a fit on which every line fails has been misread": ("$$y_i = a + b x_i + u_i$$\n", r"""
        $$g_i = x_i^4$$
        $$\sum g_i \hat u_i = 0$$ ?
        $$\sum g_i x_i \hat u_i = 0$$ ?
        $$\sum g_i \hat y_i = \sum g_i y_i$$ ?
        $$\sum g_i \hat y_i \hat u_i = 0$$ ?
        $$\sum g_i y_i \hat u_i = \sum g_i \hat u_i^2$$ ?
    """),
    "extra sums of squares": (TWO, r"""
        $$SSR(x_2 | x_1) = SSE(x_1) - SSE(x_1, x_2)$$ ✓
        $$SSR(x_1, x_2) = SSR(x_1) + SSR(x_2)$$ ✗
        $$R^2_{y2|1} = SSR(x_2 \mid x_1) / SSE(x_1)$$ ✓
    """),
    "a distribution as the model": (r"$$Y_i \mid x_i \sim N(\beta x_i, \sigma^2)$$" + "\n", r"""
        $$\hat\beta = \sum x_i Y_i / \sum x_i^2$$ ✓
        $$\sum (Y_i - \hat\beta x_i) = 0$$ ✗
    """),
    "the sign of the slope": (SIMPLE, r"""
        $$r = \operatorname{sign}(\hat\beta_1) \sqrt{R^2}$$ ✓
    """),
    "the equation of the line": (SIMPLE, r"""
        $$y - \bar y = \hat\beta_1 (x - \bar x)$$ ✓
        $$y - \bar y = \hat\beta_1 (x + \bar x)$$ ✗
        $$y = \hat\beta_0 + \hat\beta_1 \bar x$$ ?
        $$\sum (y_i - \bar y) = 0$$ ✓
    """),
    "rows of a worked example, and a mistyped index": (SIMPLE, r"""
        $$(3 - y_1)^2 + (2 - y_2)^2 = (3 - \hat\beta_1)^2 + 4$$ ?
        $$\sum_{k=1}^n \hat u_i = 0$$ ?
        $$\hat\beta_0 = \bar y - \hat\beta_1 x_i$$ ✗
    """),
    "estimates with no hats until the sheet uses one": ("$$y = \\alpha + \\beta x + u$$\n", r"""
        $$\beta = S_{xy} / S_{xx}$$ ?
        $$\hat\beta = S_{xy} / S_{xx}$$ ✓
        $$\alpha = \bar y - \beta \bar x$$ ✗
    """),
    "a long chain in the columns of an array": ("", r"""
        $$\begin{array}{lclclcl}
        S_{xx} &=& \sum (x_i - \bar x)^2 &=& \sum x_i (x_i - \bar x) &=& \sum x_i^2 - n \bar x^2 \\
        S_{yy} &=& \sum (y_i - \bar y)^2 &=& \sum y_i (y_i - \bar y) &=& \sum y_i^2 - n \bar y^2 ✓
        \end{array}$$
    """),
    "a remark in brackets belongs to the line before": ("y = b0 + b1*x + u\n", """
        SSR = sum((yhat - ybar)^2) ✓
        R^2 = SSR/SST   (definition) ✓
        ① SSE = R^2*SST ✗
    """),
    "a name with its variable in brackets": (SIMPLE, r"""
        $$\mathrm{Dev}(X) = \sum (x_i - \bar x)^2, \quad \mathrm{Dev}(Y) = \sum (y_i - \bar y)^2$$
        $$\hat\beta_1^2 = R^2 \mathrm{Dev}(Y) / \mathrm{Dev}(X)$$ ✓
        $$\hat\beta_1^2 = R^2 \mathrm{Dev}(X) / \mathrm{Dev}(Y)$$ ✗
    """),
    "a residual that only words describe": (TWO, r"""
        $$\sum \hat r_i x_{2i} = 0$$ ✓
        $$\sum \hat r_i x_{1i} = \sum \hat r_i^2$$ ✓
        $$\sum \hat r_i y_i = \hat\beta_1 \sum \hat r_i^2$$ ✓
        $$\sum \hat r_i x_{1i} = 0$$ ✗
    """),
    "letters that the model leaves free": ("$$q_i = B_0 + B_1 l_i + B_2 k_i + u_i$$\n", r"""
        Define $y_i = q_i - k_i$ and $\beta_1 = \hat B_1 s_l / s_q$.
        $$\bar y = \bar q - \bar k$$ ✓
        $$\beta_1 s_q = \hat B_1 s_l$$ ✓
    """),
    "an output and a target": ("$$y_i = w x_i + b$$\n", r"""
        $$L(w, b) = \sum (y_i - t_i)^2$$
        $$\partial L / \partial w = 2 \sum (y_i - t_i) x_i$$ ✓
        $$\partial L / \partial b = 2 \sum (t_i - y_i)$$ ✗
    """),
    "terms that are aligned": (TWO, r"""
        \begin{alignat*}{2}
        S_{11} b_1 &+ S_{12} b_2 &&= S_{1y} \\
        S_{12} b_1 &+ S_{22} b_2 &&= S_{2y} ✓
        \end{alignat*}
    """),
    "restricted estimates under a tilde": (TWO, r"""
        The estimates minimise the squares subject to $$\tilde\beta_1 + \tilde\beta_2 = 1$$
        $$\sum x_{1i} \tilde u_i = \sum x_{2i} \tilde u_i$$ ✓
        $$\sum x_{1i} \tilde u_i = 0$$ ✗
    """),
    "rows counted by j": ("$$y_j = a + b x_j + u_j$$\n", r"""
        $$y_j = \hat a + \hat b x_j + \hat u_j$$ ✓
        $$\sum_i x_i = n \bar x$$ ✓
    """),
    "sums over a group": (r"$$D_i \in \{0, 1\}$$" + "\n", r"""
        $$y_i = \alpha + \beta D_i + u_i$$
        $$\hat\alpha = \sum_{i: D_i = 0} y_i / \sum (1 - D_i)$$ ✓
        $$\hat\alpha = \sum_{D_i = 1} y_i / \sum D_i$$ ✗
        $$E(y_i \mid D_i = 1) - E(y_i \mid D_i = 0) = \beta$$ ✓
        $$\sum_{i: z_i = 1} y_i = \sum z_i y_i$$ ?
    """),
    "a dummy instrument leaves the regressor as it is": ("", r"""
        With a dummy $z_i \in \{0, 1\}$ as the instrument,
        $$y_i = \alpha + \beta x_i + u_i$$
        $$\hat\beta_{IV} = (\bar y_1 - \bar y_0) / (\bar x_1 - \bar x_0)$$ ✓
        $$\sum x_i^2 = \sum x_i$$ ✗
    """),
    "chi squared as the criterion": ("$$y_i = a + b x_i + u_i$$\n", r"""
        Minimise $$\chi^2(a, b) = \sum ((y_i - a - b x_i) / \sigma_i)^2$$
        $$\sum (y_i - \hat a - \hat b x_i) / \sigma_i^2 = 0$$ ✓
        $$\sum (y_i - \hat a - \hat b x_i) = 0$$ ✗
    """),
    "capitals for the parameters": ("$$Y_i = B_1 + B_2 X_i + u_i$$\n", r"""
        $$E(b_2) = B_2$$ ✓
        $$E(b_2) = B_1$$ ✗
    """),
    "M and D for the mean and the variance": (SIMPLE, r"""
        $$M(\hat\beta_1) = \beta_1$$ ✓
        $$D(\bar y) = \sigma^2 / n$$ ✓
        $$D(\hat\beta_1) = \sigma^2 S_{xx}$$ ✗
    """),
    "slopes by their variables and in words": (SIMPLE, r"""
        $$b_{yx} b_{xy} = r^2$$ ✓
        $$\text{slope} = S_{xy} / S_{xx}$$ ✓
        $$\text{intercept} = \bar y + \text{slope} \cdot \bar x$$ ✗
    """),
    "primes for the reverse regression, then another model": ("$$y = a + bx$$\n", r"""
        $$x = a' + b'y$$
        $$b b' = r^2$$ ✓
        $$\sum x = na' + b' \sum x$$ ✗
        $$y = a + bx + cx^2$$
        $$\sum y = na + b \sum x + c \sum x^2$$ ✓
    """),
    "partialling out": (TWO, r"""
        $$\hat\beta_1 = \sum \hat r_{i1} y_i / \sum \hat r_{i1}^2$$ ✓
        $$b_{y1} = \hat\beta_1 + \hat\beta_2 b_{21}$$ ✓
        $$b_{y1} = \hat\beta_1 + \hat\beta_2 b_{12}$$ ✗
        $$(SSR_r - SSR_{ur}) / SSR_{ur} = (R^2_{ur} - R^2_r) / (1 - R^2_{ur})$$ ✓
    """),
    "a typical coefficient of the simple line": (r"$$h(x) = \theta_0 + \theta_1 x$$" + "\n", r"""
        $$J(\theta) = \frac12 \sum_{i=1}^m (h(x^{(i)}) - y^{(i)})^2$$
        $$\partial J / \partial \theta_j = \sum_{i=1}^m (h(x^{(i)}) - y^{(i)}) x_j^{(i)}$$ ✓
    """),
    "the line at a point": (SIMPLE, r"""
        $$E(y \mid x = 0) = \beta_0$$ ✓
        $$y_* = \beta_0 + \beta_1 x_* + u_*$$
        $$Cov(\hat y_*, \hat\beta_1) = 0$$ ✗
    """),
    "a chain that is taken up after prose": (SIMPLE, r"""
        $$S_{xx} = \sum (x_i^2 - 2 x_i \bar x + \bar x^2)$$ ✓
        Collecting terms,
        $$= \sum x_i^2 - n \bar x^2$$ ✓
        But the other one
        $$= \sum y_i^2 - n \bar y^2$$ ?
    """),
    "names that are not known": (SIMPLE, r"""
        $$y_i - \hat y_{(i)} = \hat u_i / (1 - h_{ii})$$ ?
        $$dp(\hat\beta_0) = dp(\hat\beta_1) \sqrt{\sum x_i^2 / n}$$ ?
        $$ep(\hat\beta_0) = ep(\hat\beta_1) \sqrt{\sum x_i^2 / n}$$ ✓
    """),
    "one loss after another": (SIMPLE, r"""
        $$L(y_i, \hat y_i) = (y_i - \hat y_i)^2$$ ?
        $$L(y_i, \hat y_i) = |y_i - \hat y_i|$$ ?
    """),
    "typed, in a frame, with numbered equations": ("y = b0 + b1*x + b2*z + u\n", """
        ┌─ OLS ─────────
        │ b1 = (Sxy*Szz - Szy*Sxz) / (Sxx*Szz - Sxz^2)     (C.1) ✓
        │ b2 = Szy / Szz                                   (C.2) ✗
        └───────────────
    """),
    "a sentence says whose slope or residual a symbol is": (TWO, r"""
        Let $\tilde \delta$ be the slope from regressing $x_2$ on a constant and $x_1$.
        The regression of $y$ on $x_1$ has slope $\tilde\beta_1$.
        $$\tilde\beta_1 = \hat\beta_1 + \hat\beta_2 \tilde\delta$$ ✓
        $$\tilde\delta = \sum (x_{1i} - \bar x_1) x_{2i} / \sum (x_{2i} - \bar x_2)^2$$ ✗

        The residuals $\hat v_i$ from the regression of $x_1$ on $x_2$ give
        $$\hat\beta_1 = \sum \hat v_i y_i / \sum \hat v_i^2$$ ✓
        $$\sum \hat v_i x_{1i} = 0$$ ✗
    """),
    "a description that is not whole describes nothing": (TWO, r"""
        Let $\hat v_i$ be the residual from regressing $y$ on $x_1$ and the other controls.
        $$\sum \hat v_i x_{1i} = 0$$ ?

        Let $\tilde\gamma$ be the slope from the weighted regression of $y$ on $x_1$.
        $$\tilde\gamma = S_{1y} / S_{11}$$ ?
    """),
    "a sentence makes a variable a dummy": (SIMPLE, r"""
        Here $x_i$ is a 0/1 dummy, so that
        $$\hat\beta_1 = \bar y_1 - \bar y_0$$ ✓
    """),
    "with no other sigma, that of y is the errors'": ("$$y_i = A + B x_i$$\n", r"""
        $$\Delta = N \sum x_i^2 - (\sum x_i)^2$$ ?
        $$Var(B) = \sigma_y^2 N / \Delta$$ ✓
        $$\sigma_A = \sigma_y \sqrt{\sum x_i^2 / \Delta}$$ ✓
    """),
    "beside another sigma, it is not": (SIMPLE, r"""
        $$Var(u_i) = \sigma^2$$ ?
        $$Var(\hat\beta_1) = \sigma_y^2 / S_{xx}$$ ?
    """),
    "loose spellings": (SIMPLE, r"""
        $$\hat\beta_o = \bar y - \hat\beta_1 \bar x \cdots ①$$ ✓
        $$\hat\beta_1 = Cov(xy) / Var(x)$$ ✓
    """),
    "what only looks like a claim": (SIMPLE, r"""
        Show that $\overline{x^2} - \bar x^2 = 0$ means that all the points are alike. ?

        $$\sum \hat u_i = 0.03 - 0.05 + 0.01$$ ?

        Weights with $\sum k_i = 0$ and $\sum k_i x_i = 1$ exist, and
        $$\hat\beta_1 = \sum k_i y_i$$ ?
    """),
    "a curve in passing does not outlast its section": ("", r"""
        # Curves
        Take $y = \ln(x)$.
        # Lines
        $$b_1 = \sum (x_i - \bar x)(y_i - \bar y) / \sum (x_i - \bar x)^2$$ ✓
    """),
    "a restriction with no value": (TWO, r"""
        Minimise subject to $\beta_1 + \beta_2 = \log 0$, ?

        or subject to $\beta_1 = \sqrt 2$. ?
    """),
    "typed deviations, and a colon after a formula": ("Y = b0 + b1*X + u\n", """
        x = X - mean(X),  y = Y - mean(Y)
        b1 = sum(x*y) / sum(x^2) ✓
        With the weights kᵢ = xᵢ / Σ(Xᵢ − X̄)²:

        b1 = Σ kᵢYᵢ ✓
    """),
    "a long chapter with no regression in it keeps its own letters": ("$c = 1$\n" * 40, r"""
        $$df = n - 1$$ ?
        $$1 \le r$$ ?
        $$\sum (x_i - \bar x)^2 = \sum x_i^2 - \bar x^2$$ ✗
    """),
    "both sides take their expectations under one model": ("$$y_i = b x_i + u_i$$\n", r"""
        $$\hat b = \sum x_i y_i / \sum x_i^2$$ ✓
        The truth is $y_i = \alpha_0 + \alpha_1 x_i + v_i$, and so
        $$E(\hat b) = \sum x_i E(y_i) / \sum x_i^2$$ ✓
    """),
    "a zero that is written under the line is meant": (SIMPLE, r"""
        $$Var(\hat\beta_1) = \frac{\sigma^2}{S_{xx} \cdot 0}$$ ?
    """),
    "the covariance of two rows is not the sample's": (SIMPLE, r"""
        $$\sum_i \sum_j Cov(x_i, x_j) = \sum_i Var(x_i)$$ ?
    """),
    "a first stage that is written again stays one": ("$$y_i = a + b x_i + u_i$$\n", r"""
        With an instrument, $\sum z_i (y_i - \hat a - \hat b x_i) = 0$.
        $$x_i = \pi_0 + \pi_1 z_i + v_i$$
        $$y_i = \gamma_0 + \gamma_1 z_i + w_i$$
        # Fitted values
        $$\hat x_i = \hat\pi_0 + \hat\pi_1 z_i$$
        $$\hat b = \sum (\hat x_i - \bar x) y_i / \sum (\hat x_i - \bar x)^2$$ ✓
    """),
    "a misplaced square is a slip, and no definition": (SIMPLE, r"""
        $$S_{xx} = \sum x_i^2 - (\sum x_i^2) / n$$ ✗
    """),
    "a correlation of zero is a condition that can be met": (TWO, r"""
        If $r_{12} = 0$, then
        $$R^2 = r_{y1}^2 + r_{y2}^2$$ ✓
        $$R^2 = r_{y1}^2 - r_{y2}^2$$ ✗
    """),
    "r is a residual too, and a starred x a new point": (SIMPLE, r"""
        $$r_i = y_i - \hat\beta_0 - \hat\beta_1 x_i$$ ✓
        $$\sum y_i r_i = 0$$ ✗
        $$\hat y = \hat\beta_0 + \hat\beta_1 x^*$$ ✓
    """),
    "to rule out autocorrelation is the classical assumption": (SIMPLE, r"""
        With constant variance and no autocorrelation,
        $$Var(\hat\beta_1) = \sigma / S_{xx}$$ ✗
        # Later
        With autocorrelation,
        $$Var(\hat\beta_1) = 2 \sigma^2 / S_{xx}$$ ?
    """),
    "a line cannot number the coefficients in two ways": ("$$y_i = β_1 + β_2 x_i + u_i$$\n", r"""
        $$E(\bar y) = \beta_1 + \beta_2 \bar x$$ ✓
        $$E(\bar y) = \beta_0 + \beta_2 \bar x$$ ?
    """),
    "a model further down does not free a name": ("", r"""
        $$P = \sum (x_i - \bar x) y_i$$
        $$P = \sum x_i y_i + n \bar x \bar y$$ ✗
        # The line
        $$y_i = a + b x_i + u_i$$
    """),
    "starred estimates of a stated criterion are not defined by a slip": (SIMPLE, r"""
        Minimise $\sum w_i (y_i - \beta_0 - \beta_1 x_i)^2$.
        $$\beta_0^* = (\sum w_i y_i + \beta_1^* \sum w_i x_i) / \sum w_i$$ ✗
    """),
    "beside its own hatted letter, a plain one is any value": ("$$y_i = α + β x_i + u_i$$\n", r"""
        $$\sum (y_i - a - b x_i)^2 = RSS + \sum (\hat α - a + (\hat β - b) x_i)^2$$ ✓
        $$\sum (y_i - a - b x_i)^2 = RSS - \sum (\hat α - a + (\hat β - b) x_i)^2$$ ✗
    """),
    "restrictions that share their coefficients": (TWO, r"""
        Minimise
        $$Q = \sum (y_i - β_0 - β_1 x_{1i} - β_2 x_{2i})^2$$
        $$L = Q + 2λ(β_1 - β_2) + 2μ β_2$$
        $$μ = \sum x_{1i} \hat u_i + \sum x_{2i} \hat u_i$$ ✓
        $$μ = \sum x_{1i} \hat u_i - \sum x_{2i} \hat u_i$$ ✗
    """),
    "a bare coefficient is the unknown of an equation that is solved": (SIMPLE, r"""
        $$\hat\beta_1 = S_{xy} / S_{xx}$$ ✓
        The method of moments estimator solves
        $$\sum x_i (y_i - \beta_0 - \beta_1 x_i) = 0$$ ✓
    """),
    "one data set's numbers": (SIMPLE, r"""
        $$TSS = \sum (y_i - \bar y)^2 = 80$$ ?
        $$RSS = \sum \hat u_i^2 = 0$$ ?
        $$y_i = 2 + 3 x_i + e_i$$ ?
        # The mean alone
        $$y_i = \beta_0 + u_i$$
        $$R^2 = 0.41$$ ?
    """),
    "typed names and labels": ("y = a + b*x + u\n", """
        Lxx = sum (x_i - xbar)^2
        B10  RegSS = b^2 Lxx ✓
    """),
}  # fmt: skip


@pytest.mark.parametrize("name", DOCUMENTS)
def test_each_marked_line_has_its_verdict(name):
    model, body = DOCUMENTS[name]
    lines = (model + dedent(body)).split("\n")
    claims = derive.verify("\n".join(line.rstrip("✓✗?") for line in lines)).claims
    expected = {at: line[-1] for at, line in enumerate(lines, 1) if line.endswith(("✓", "✗", "?"))}
    found = {claim.line: MARKS.get(claim.verdict, "?") for claim in claims}
    assert {at: found[at] for at in expected} == expected
