<?xml version="1.0" encoding="UTF-8"?>
<quiz>
  <question type="category">
    <category>
      <text>$course$/top/Week 10: Endogenous explanatory variables/A noisy explanatory variable</text>
    </category>
  </question>
  <question type="cloze">
    <name>
      <text>A noisy explanatory variable: Variant 1</text>
    </name>
    <questiontext format="html">
      <text>&lt;p&gt;In truth \(y\) depends on \(w\), but we see only \(x\):&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin&amp;#123;aligned&amp;#125; y_i &amp;amp;= \beta_0 + \beta_1 w_i + u_i \\ x_i &amp;amp;= w_i + v_i \end&amp;#123;aligned&amp;#125;\)&lt;/p&gt;
&lt;p&gt;The sample is random, and \(w\), \(v\) and \(u\) are independent. The first two have the variances \(\sigma_w^2\) and \(\sigma_v^2\).&lt;/p&gt;
&lt;table style="border-collapse: collapse; margin: 0.8em 2em"&gt;
&lt;tr&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(\beta_1\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(\sigma_w^2\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(\sigma_v^2\)&lt;/th&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(1.9\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(8.5\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(1.1\)&lt;/td&gt;&lt;/tr&gt;
&lt;/table&gt;
&lt;p&gt;(a) Find the variance of \(x\), and its covariance with \(y\).&lt;/p&gt;
&lt;p&gt;\(\operatorname&amp;#123;Var&amp;#125;(x_i)\) = {2:NUMERICAL:=9.6:0.096}&lt;/p&gt;
&lt;p&gt;\(\operatorname&amp;#123;Cov&amp;#125;(x_i, y_i)\) = {2:NUMERICAL:=16.15:0.16}&lt;/p&gt;
&lt;p&gt;(b) Find the probability limit of \(\tilde&amp;#123;\beta&amp;#125;_1\), the slope of \(y\) on \(x\).&lt;/p&gt;
&lt;p&gt;\(\operatorname&amp;#123;plim&amp;#125;(\tilde&amp;#123;\beta&amp;#125;_1)\) = {2:NUMERICAL:=1.6822917:0.017}&lt;/p&gt;
&lt;p&gt;(c) What if such noise were in \(y\), and the explanatory variable were exact?&lt;/p&gt;
&lt;p&gt;A. The slope would be unbiased, but less precise.&lt;/p&gt;
&lt;p&gt;B. The slope would be biased away from zero.&lt;/p&gt;
&lt;p&gt;C. The slope would be unbiased, and just as precise.&lt;/p&gt;
&lt;p&gt;D. The slope would be biased towards zero.&lt;/p&gt;
&lt;p&gt;{2:MULTICHOICE:=A~B~C~D}&lt;/p&gt;
&lt;p&gt;Give each number to four significant digits, or exactly.&lt;/p&gt;
</text>
    </questiontext>
    <generalfeedback format="html">
      <text>&lt;p&gt;(a) Find the variance of \(x\), and its covariance with \(y\).&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} \operatorname{Var}(x_i) &amp;amp;= \sigma_w^2 + \sigma_v^2 = 8.5 + 1.1 = 9.6 \\ \operatorname{Cov}(x_i, y_i) &amp;amp;= \beta_1 \sigma_w^2 = 1.9 \times 8.5 = 16.15 \end{aligned}\)&lt;/p&gt;
&lt;p&gt;(b) Find the probability limit of \(\tilde{\beta}_1\), the slope of \(y\) on \(x\).&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} \operatorname{plim}(\tilde{\beta}_1) &amp;amp;= \frac{\operatorname{Cov}(x_i, y_i)}{\operatorname{Var}(x_i)} = \frac{16.15}{9.6} = 1.682 \end{aligned}\)&lt;/p&gt;
&lt;p&gt;(c) What if such noise were in \(y\), and the explanatory variable were exact?&lt;/p&gt;
&lt;p&gt;A. The slope would be unbiased, but less precise.&lt;/p&gt;
&lt;p&gt;The noise would only join the error, and add to its variance.&lt;/p&gt;
</text>
    </generalfeedback>
  </question>
  <question type="cloze">
    <name>
      <text>A noisy explanatory variable: Variant 2</text>
    </name>
    <questiontext format="html">
      <text>&lt;p&gt;In truth \(y\) depends on \(w\), but we see only \(x\):&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin&amp;#123;aligned&amp;#125; y_i &amp;amp;= \beta_0 + \beta_1 w_i + u_i \\ x_i &amp;amp;= w_i + v_i \end&amp;#123;aligned&amp;#125;\)&lt;/p&gt;
&lt;p&gt;The sample is random, and \(w\), \(v\) and \(u\) are independent. The first two have the variances \(\sigma_w^2\) and \(\sigma_v^2\).&lt;/p&gt;
&lt;table style="border-collapse: collapse; margin: 0.8em 2em"&gt;
&lt;tr&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(\beta_1\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(\sigma_w^2\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(\sigma_v^2\)&lt;/th&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(2.5\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(6.4\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(3.0\)&lt;/td&gt;&lt;/tr&gt;
&lt;/table&gt;
&lt;p&gt;(a) Find the variance of \(x\), and its covariance with \(y\).&lt;/p&gt;
&lt;p&gt;\(\operatorname&amp;#123;Var&amp;#125;(x_i)\) = {2:NUMERICAL:=9.4:0.094}&lt;/p&gt;
&lt;p&gt;\(\operatorname&amp;#123;Cov&amp;#125;(x_i, y_i)\) = {2:NUMERICAL:=16:0.16}&lt;/p&gt;
&lt;p&gt;(b) Find the probability limit of \(\tilde&amp;#123;\beta&amp;#125;_1\), the slope of \(y\) on \(x\).&lt;/p&gt;
&lt;p&gt;\(\operatorname&amp;#123;plim&amp;#125;(\tilde&amp;#123;\beta&amp;#125;_1)\) = {2:NUMERICAL:=1.7021277:0.017}&lt;/p&gt;
&lt;p&gt;(c) What if such noise were in \(y\), and the explanatory variable were exact?&lt;/p&gt;
&lt;p&gt;A. The slope would be unbiased, but less precise.&lt;/p&gt;
&lt;p&gt;B. The slope would be biased away from zero.&lt;/p&gt;
&lt;p&gt;C. The slope would be biased towards zero.&lt;/p&gt;
&lt;p&gt;D. The slope would be unbiased, and just as precise.&lt;/p&gt;
&lt;p&gt;{2:MULTICHOICE:=A~B~C~D}&lt;/p&gt;
&lt;p&gt;Give each number to four significant digits, or exactly.&lt;/p&gt;
</text>
    </questiontext>
    <generalfeedback format="html">
      <text>&lt;p&gt;(a) Find the variance of \(x\), and its covariance with \(y\).&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} \operatorname{Var}(x_i) &amp;amp;= \sigma_w^2 + \sigma_v^2 = 6.4 + 3 = 9.4 \\ \operatorname{Cov}(x_i, y_i) &amp;amp;= \beta_1 \sigma_w^2 = 2.5 \times 6.4 = 16 \end{aligned}\)&lt;/p&gt;
&lt;p&gt;(b) Find the probability limit of \(\tilde{\beta}_1\), the slope of \(y\) on \(x\).&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} \operatorname{plim}(\tilde{\beta}_1) &amp;amp;= \frac{\operatorname{Cov}(x_i, y_i)}{\operatorname{Var}(x_i)} = \frac{16}{9.4} = 1.702 \end{aligned}\)&lt;/p&gt;
&lt;p&gt;(c) What if such noise were in \(y\), and the explanatory variable were exact?&lt;/p&gt;
&lt;p&gt;A. The slope would be unbiased, but less precise.&lt;/p&gt;
&lt;p&gt;The noise would only join the error, and add to its variance.&lt;/p&gt;
</text>
    </generalfeedback>
  </question>
  <question type="cloze">
    <name>
      <text>A noisy explanatory variable: Variant 3</text>
    </name>
    <questiontext format="html">
      <text>&lt;p&gt;In truth \(y\) depends on \(w\), but we see only \(x\):&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin&amp;#123;aligned&amp;#125; y_i &amp;amp;= \beta_0 + \beta_1 w_i + u_i \\ x_i &amp;amp;= w_i + v_i \end&amp;#123;aligned&amp;#125;\)&lt;/p&gt;
&lt;p&gt;The sample is random, and \(w\), \(v\) and \(u\) are independent. The first two have the variances \(\sigma_w^2\) and \(\sigma_v^2\).&lt;/p&gt;
&lt;table style="border-collapse: collapse; margin: 0.8em 2em"&gt;
&lt;tr&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(\beta_1\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(\sigma_w^2\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(\sigma_v^2\)&lt;/th&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(2.4\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(6.8\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(3.2\)&lt;/td&gt;&lt;/tr&gt;
&lt;/table&gt;
&lt;p&gt;(a) Find the variance of \(x\), and its covariance with \(y\).&lt;/p&gt;
&lt;p&gt;\(\operatorname&amp;#123;Var&amp;#125;(x_i)\) = {2:NUMERICAL:=10:0.1}&lt;/p&gt;
&lt;p&gt;\(\operatorname&amp;#123;Cov&amp;#125;(x_i, y_i)\) = {2:NUMERICAL:=16.32:0.16}&lt;/p&gt;
&lt;p&gt;(b) Find the probability limit of \(\tilde&amp;#123;\beta&amp;#125;_1\), the slope of \(y\) on \(x\).&lt;/p&gt;
&lt;p&gt;\(\operatorname&amp;#123;plim&amp;#125;(\tilde&amp;#123;\beta&amp;#125;_1)\) = {2:NUMERICAL:=1.632:0.016}&lt;/p&gt;
&lt;p&gt;(c) What if such noise were in \(y\), and the explanatory variable were exact?&lt;/p&gt;
&lt;p&gt;A. The slope would be unbiased, and just as precise.&lt;/p&gt;
&lt;p&gt;B. The slope would be biased towards zero.&lt;/p&gt;
&lt;p&gt;C. The slope would be unbiased, but less precise.&lt;/p&gt;
&lt;p&gt;D. The slope would be biased away from zero.&lt;/p&gt;
&lt;p&gt;{2:MULTICHOICE:A~B~=C~D}&lt;/p&gt;
&lt;p&gt;Give each number to four significant digits, or exactly.&lt;/p&gt;
</text>
    </questiontext>
    <generalfeedback format="html">
      <text>&lt;p&gt;(a) Find the variance of \(x\), and its covariance with \(y\).&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} \operatorname{Var}(x_i) &amp;amp;= \sigma_w^2 + \sigma_v^2 = 6.8 + 3.2 = 10 \\ \operatorname{Cov}(x_i, y_i) &amp;amp;= \beta_1 \sigma_w^2 = 2.4 \times 6.8 = 16.32 \end{aligned}\)&lt;/p&gt;
&lt;p&gt;(b) Find the probability limit of \(\tilde{\beta}_1\), the slope of \(y\) on \(x\).&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} \operatorname{plim}(\tilde{\beta}_1) &amp;amp;= \frac{\operatorname{Cov}(x_i, y_i)}{\operatorname{Var}(x_i)} = \frac{16.32}{10} = 1.632 \end{aligned}\)&lt;/p&gt;
&lt;p&gt;(c) What if such noise were in \(y\), and the explanatory variable were exact?&lt;/p&gt;
&lt;p&gt;C. The slope would be unbiased, but less precise.&lt;/p&gt;
&lt;p&gt;The noise would only join the error, and add to its variance.&lt;/p&gt;
</text>
    </generalfeedback>
  </question>
  <question type="category">
    <category>
      <text>$course$/top/Week 10: Endogenous explanatory variables/Instrumental variables</text>
    </category>
  </question>
  <question type="cloze">
    <name>
      <text>Instrumental variables: Variant 1</text>
    </name>
    <questiontext format="html">
      <text>&lt;p&gt;In this model \(x\) may be correlated with the error, so it is to be fitted with \(z\) as its instrument:&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin&amp;#123;aligned&amp;#125; y_i &amp;amp;= \beta_0 + \beta_1 x_i + u_i \end&amp;#123;aligned&amp;#125;\)&lt;/p&gt;
&lt;table style="border-collapse: collapse; margin: 0.8em 2em"&gt;
&lt;tr&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: left"&gt;\(i\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(1\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(2\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(3\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(4\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(5\)&lt;/th&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: left"&gt;\(x_i\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(5\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(7\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(1\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(5\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(7\)&lt;/td&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: left"&gt;\(z_i\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(4\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(3\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(5\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(1\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(2\)&lt;/td&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: left"&gt;\(y_i\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(23\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(27\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(10\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(18\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(27\)&lt;/td&gt;&lt;/tr&gt;
&lt;/table&gt;
&lt;p&gt;(a) Make a table of sums, and from it find \(\bar&amp;#123;z&amp;#125;, \bar&amp;#123;x&amp;#125;, \bar&amp;#123;y&amp;#125;, S_&amp;#123;zx&amp;#125;, S_&amp;#123;xx&amp;#125;, S_&amp;#123;zy&amp;#125;, S_&amp;#123;xy&amp;#125;\).&lt;/p&gt;
&lt;p&gt;\(\bar&amp;#123;z&amp;#125;\) = {1:NUMERICAL:=3:0.003}&lt;/p&gt;
&lt;p&gt;\(\bar&amp;#123;x&amp;#125;\) = {1:NUMERICAL:=5:0.005}&lt;/p&gt;
&lt;p&gt;\(\bar&amp;#123;y&amp;#125;\) = {1:NUMERICAL:=21:0.021}&lt;/p&gt;
&lt;p&gt;\(S_&amp;#123;zx&amp;#125;\) = {1:NUMERICAL:=-10:0.01}&lt;/p&gt;
&lt;p&gt;\(S_&amp;#123;xx&amp;#125;\) = {1:NUMERICAL:=24:0.024}&lt;/p&gt;
&lt;p&gt;\(S_&amp;#123;zy&amp;#125;\) = {1:NUMERICAL:=-20:0.02}&lt;/p&gt;
&lt;p&gt;\(S_&amp;#123;xy&amp;#125;\) = {1:NUMERICAL:=68:0.068}&lt;/p&gt;
&lt;p&gt;(b) Find \(\hat&amp;#123;\beta&amp;#125;_0, \hat&amp;#123;\beta&amp;#125;_1\), and write down the fitted equation.&lt;/p&gt;
&lt;p&gt;\(\hat&amp;#123;\beta&amp;#125;_0\) = {1:NUMERICAL:=11:0.011}&lt;/p&gt;
&lt;p&gt;\(\hat&amp;#123;\beta&amp;#125;_1\) = {1:NUMERICAL:=2:0.002}&lt;/p&gt;
&lt;p&gt;(c) Find \(\hat&amp;#123;\beta&amp;#125;_1^&amp;#123;\mathrm&amp;#123;OLS&amp;#125;&amp;#125;\), the slope that least squares gives when the instrument is ignored.&lt;/p&gt;
&lt;p&gt;\(\hat&amp;#123;\beta&amp;#125;_1^&amp;#123;\mathrm&amp;#123;OLS&amp;#125;&amp;#125;\) = {2:NUMERICAL:=2.8333333:0.0028}&lt;/p&gt;
&lt;p&gt;(d) What must be true of \(z\) for the instrumental estimate to be consistent?&lt;/p&gt;
&lt;p&gt;A. It is correlated with \(x\), and uncorrelated with \(u\).&lt;/p&gt;
&lt;p&gt;B. It is correlated with \(x\), and uncorrelated with the dependent variable.&lt;/p&gt;
&lt;p&gt;C. It is correlated with \(x\), and correlated with \(u\).&lt;/p&gt;
&lt;p&gt;D. It is uncorrelated with \(x\), and uncorrelated with \(u\).&lt;/p&gt;
&lt;p&gt;{2:MULTICHOICE:=A~B~C~D}&lt;/p&gt;
&lt;p&gt;Give each number to four significant digits, or exactly.&lt;/p&gt;
</text>
    </questiontext>
    <generalfeedback format="html">
      <text>&lt;p&gt;(a) Make a table of sums, and from it find \(\bar{z}, \bar{x}, \bar{y}, S_{zx}, S_{xx}, S_{zy}, S_{xy}\).&lt;/p&gt;
&lt;p&gt;The table holds the 5 observations and their sums.&lt;/p&gt;
&lt;table style="border-collapse: collapse; margin: 0.8em 2em"&gt;
&lt;tr&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(i\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(z_i\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(x_i\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(y_i\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(z_i x_i\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(x_i^2\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(z_i y_i\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(x_i y_i\)&lt;/th&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(1\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(4\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(5\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(23\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(20\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(25\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(92\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(115\)&lt;/td&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(2\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(3\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(7\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(27\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(21\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(49\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(81\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(189\)&lt;/td&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(3\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(5\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(1\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(10\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(5\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(1\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(50\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(10\)&lt;/td&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(4\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(1\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(5\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(18\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(5\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(25\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(18\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(90\)&lt;/td&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(5\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(2\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(7\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(27\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(14\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(49\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(54\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(189\)&lt;/td&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;Sum&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(15\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(25\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(105\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(65\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(149\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(295\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(593\)&lt;/td&gt;&lt;/tr&gt;
&lt;/table&gt;
&lt;p&gt;The means are&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} \bar{z} &amp;amp;= \frac{\sum z_i}{n} = \frac{15}{5} = 3 \\ \bar{x} &amp;amp;= \frac{\sum x_i}{n} = \frac{25}{5} = 5 \\ \bar{y} &amp;amp;= \frac{\sum y_i}{n} = \frac{105}{5} = 21 \end{aligned}\)&lt;/p&gt;
&lt;p&gt;The sums of squares and products about the means are&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} S_{zx} &amp;amp;= \sum z_i x_i - n \bar{z} \bar{x} = 65 - 5 \times 3 \times 5 = -10 \\ S_{xx} &amp;amp;= \sum x_i^2 - n \bar{x}^2 = 149 - 5 \times 5^2 = 24 \\ S_{zy} &amp;amp;= \sum z_i y_i - n \bar{z} \bar{y} = 295 - 5 \times 3 \times 21 = -20 \\ S_{xy} &amp;amp;= \sum x_i y_i - n \bar{x} \bar{y} = 593 - 5 \times 5 \times 21 = 68 \end{aligned}\)&lt;/p&gt;
&lt;p&gt;(b) Find \(\hat{\beta}_0, \hat{\beta}_1\), and write down the fitted equation.&lt;/p&gt;
&lt;p&gt;The slope follows:&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} \hat{\beta}_1 &amp;amp;= \frac{S_{zy}}{S_{zx}} = \frac{-20}{-10} = 2 \end{aligned}\)&lt;/p&gt;
&lt;p&gt;The intercept is then&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} \hat{\beta}_0 &amp;amp;= \bar{y} - \hat{\beta}_1 \bar{x} = 21 - 2 \times 5 = 11 \end{aligned}\)&lt;/p&gt;
&lt;p&gt;The fitted equation is&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} \hat{y}_i &amp;amp;= 11 + 2 x_i \end{aligned}\)&lt;/p&gt;
&lt;p&gt;(c) Find \(\hat{\beta}_1^{\mathrm{OLS}}\), the slope that least squares gives when the instrument is ignored.&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} \hat{\beta}_1^{\mathrm{OLS}} &amp;amp;= \frac{S_{xy}}{S_{xx}} = \frac{68}{24} = 2.833 \end{aligned}\)&lt;/p&gt;
&lt;p&gt;The two slopes differ because the explanatory variable is correlated with the residuals of the instrumental fit.&lt;/p&gt;
&lt;p&gt;(d) What must be true of \(z\) for the instrumental estimate to be consistent?&lt;/p&gt;
&lt;p&gt;A. It is correlated with \(x\), and uncorrelated with \(u\).&lt;/p&gt;
&lt;p&gt;The data can show that \(z\) moves with \(x\). They cannot show that it is uncorrelated with \(u\): with one instrument, the residuals are made uncorrelated with it whatever the truth is.&lt;/p&gt;
</text>
    </generalfeedback>
  </question>
  <question type="cloze">
    <name>
      <text>Instrumental variables: Variant 2</text>
    </name>
    <questiontext format="html">
      <text>&lt;p&gt;In this model \(x\) may be correlated with the error, so it is to be fitted with \(z\) as its instrument:&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin&amp;#123;aligned&amp;#125; y_i &amp;amp;= \beta_0 + \beta_1 x_i + u_i \end&amp;#123;aligned&amp;#125;\)&lt;/p&gt;
&lt;table style="border-collapse: collapse; margin: 0.8em 2em"&gt;
&lt;tr&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: left"&gt;\(i\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(1\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(2\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(3\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(4\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(5\)&lt;/th&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: left"&gt;\(x_i\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(2\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(2\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(3\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(4\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(4\)&lt;/td&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: left"&gt;\(z_i\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(2\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(5\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(7\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(9\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(7\)&lt;/td&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: left"&gt;\(y_i\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(17\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(10\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(16\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(19\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(23\)&lt;/td&gt;&lt;/tr&gt;
&lt;/table&gt;
&lt;p&gt;(a) Make a table of sums, and from it find \(\bar&amp;#123;z&amp;#125;, \bar&amp;#123;x&amp;#125;, \bar&amp;#123;y&amp;#125;, S_&amp;#123;zx&amp;#125;, S_&amp;#123;xx&amp;#125;, S_&amp;#123;zy&amp;#125;, S_&amp;#123;xy&amp;#125;\).&lt;/p&gt;
&lt;p&gt;\(\bar&amp;#123;z&amp;#125;\) = {1:NUMERICAL:=6:0.006}&lt;/p&gt;
&lt;p&gt;\(\bar&amp;#123;x&amp;#125;\) = {1:NUMERICAL:=3:0.003}&lt;/p&gt;
&lt;p&gt;\(\bar&amp;#123;y&amp;#125;\) = {1:NUMERICAL:=17:0.017}&lt;/p&gt;
&lt;p&gt;\(S_&amp;#123;zx&amp;#125;\) = {1:NUMERICAL:=9:0.009}&lt;/p&gt;
&lt;p&gt;\(S_&amp;#123;xx&amp;#125;\) = {1:NUMERICAL:=4:0.004}&lt;/p&gt;
&lt;p&gt;\(S_&amp;#123;zy&amp;#125;\) = {1:NUMERICAL:=18:0.018}&lt;/p&gt;
&lt;p&gt;\(S_&amp;#123;xy&amp;#125;\) = {1:NUMERICAL:=15:0.015}&lt;/p&gt;
&lt;p&gt;(b) Find \(\hat&amp;#123;\beta&amp;#125;_0, \hat&amp;#123;\beta&amp;#125;_1\), and write down the fitted equation.&lt;/p&gt;
&lt;p&gt;\(\hat&amp;#123;\beta&amp;#125;_0\) = {1:NUMERICAL:=11:0.011}&lt;/p&gt;
&lt;p&gt;\(\hat&amp;#123;\beta&amp;#125;_1\) = {1:NUMERICAL:=2:0.002}&lt;/p&gt;
&lt;p&gt;(c) Find \(\hat&amp;#123;\beta&amp;#125;_1^&amp;#123;\mathrm&amp;#123;OLS&amp;#125;&amp;#125;\), the slope that least squares gives when the instrument is ignored.&lt;/p&gt;
&lt;p&gt;\(\hat&amp;#123;\beta&amp;#125;_1^&amp;#123;\mathrm&amp;#123;OLS&amp;#125;&amp;#125;\) = {2:NUMERICAL:=3.75:0.0038}&lt;/p&gt;
&lt;p&gt;(d) What must be true of \(z\) for the instrumental estimate to be consistent?&lt;/p&gt;
&lt;p&gt;A. It is correlated with \(x\), and correlated with \(u\).&lt;/p&gt;
&lt;p&gt;B. It is correlated with \(x\), and uncorrelated with the dependent variable.&lt;/p&gt;
&lt;p&gt;C. It is uncorrelated with \(x\), and uncorrelated with \(u\).&lt;/p&gt;
&lt;p&gt;D. It is correlated with \(x\), and uncorrelated with \(u\).&lt;/p&gt;
&lt;p&gt;{2:MULTICHOICE:A~B~C~=D}&lt;/p&gt;
&lt;p&gt;Give each number to four significant digits, or exactly.&lt;/p&gt;
</text>
    </questiontext>
    <generalfeedback format="html">
      <text>&lt;p&gt;(a) Make a table of sums, and from it find \(\bar{z}, \bar{x}, \bar{y}, S_{zx}, S_{xx}, S_{zy}, S_{xy}\).&lt;/p&gt;
&lt;p&gt;The table holds the 5 observations and their sums.&lt;/p&gt;
&lt;table style="border-collapse: collapse; margin: 0.8em 2em"&gt;
&lt;tr&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(i\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(z_i\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(x_i\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(y_i\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(z_i x_i\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(x_i^2\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(z_i y_i\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(x_i y_i\)&lt;/th&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(1\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(2\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(2\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(17\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(4\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(4\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(34\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(34\)&lt;/td&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(2\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(5\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(2\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(10\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(10\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(4\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(50\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(20\)&lt;/td&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(3\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(7\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(3\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(16\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(21\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(9\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(112\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(48\)&lt;/td&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(4\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(9\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(4\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(19\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(36\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(16\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(171\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(76\)&lt;/td&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(5\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(7\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(4\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(23\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(28\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(16\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(161\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(92\)&lt;/td&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;Sum&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(30\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(15\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(85\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(99\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(49\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(528\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(270\)&lt;/td&gt;&lt;/tr&gt;
&lt;/table&gt;
&lt;p&gt;The means are&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} \bar{z} &amp;amp;= \frac{\sum z_i}{n} = \frac{30}{5} = 6 \\ \bar{x} &amp;amp;= \frac{\sum x_i}{n} = \frac{15}{5} = 3 \\ \bar{y} &amp;amp;= \frac{\sum y_i}{n} = \frac{85}{5} = 17 \end{aligned}\)&lt;/p&gt;
&lt;p&gt;The sums of squares and products about the means are&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} S_{zx} &amp;amp;= \sum z_i x_i - n \bar{z} \bar{x} = 99 - 5 \times 6 \times 3 = 9 \\ S_{xx} &amp;amp;= \sum x_i^2 - n \bar{x}^2 = 49 - 5 \times 3^2 = 4 \\ S_{zy} &amp;amp;= \sum z_i y_i - n \bar{z} \bar{y} = 528 - 5 \times 6 \times 17 = 18 \\ S_{xy} &amp;amp;= \sum x_i y_i - n \bar{x} \bar{y} = 270 - 5 \times 3 \times 17 = 15 \end{aligned}\)&lt;/p&gt;
&lt;p&gt;(b) Find \(\hat{\beta}_0, \hat{\beta}_1\), and write down the fitted equation.&lt;/p&gt;
&lt;p&gt;The slope follows:&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} \hat{\beta}_1 &amp;amp;= \frac{S_{zy}}{S_{zx}} = \frac{18}{9} = 2 \end{aligned}\)&lt;/p&gt;
&lt;p&gt;The intercept is then&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} \hat{\beta}_0 &amp;amp;= \bar{y} - \hat{\beta}_1 \bar{x} = 17 - 2 \times 3 = 11 \end{aligned}\)&lt;/p&gt;
&lt;p&gt;The fitted equation is&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} \hat{y}_i &amp;amp;= 11 + 2 x_i \end{aligned}\)&lt;/p&gt;
&lt;p&gt;(c) Find \(\hat{\beta}_1^{\mathrm{OLS}}\), the slope that least squares gives when the instrument is ignored.&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} \hat{\beta}_1^{\mathrm{OLS}} &amp;amp;= \frac{S_{xy}}{S_{xx}} = \frac{15}{4} = 3.75 \end{aligned}\)&lt;/p&gt;
&lt;p&gt;The two slopes differ because the explanatory variable is correlated with the residuals of the instrumental fit.&lt;/p&gt;
&lt;p&gt;(d) What must be true of \(z\) for the instrumental estimate to be consistent?&lt;/p&gt;
&lt;p&gt;D. It is correlated with \(x\), and uncorrelated with \(u\).&lt;/p&gt;
&lt;p&gt;The data can show that \(z\) moves with \(x\). They cannot show that it is uncorrelated with \(u\): with one instrument, the residuals are made uncorrelated with it whatever the truth is.&lt;/p&gt;
</text>
    </generalfeedback>
  </question>
  <question type="cloze">
    <name>
      <text>Instrumental variables: Variant 3</text>
    </name>
    <questiontext format="html">
      <text>&lt;p&gt;In this model \(x\) may be correlated with the error, so it is to be fitted with \(z\) as its instrument:&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin&amp;#123;aligned&amp;#125; y_i &amp;amp;= \beta_0 + \beta_1 x_i + u_i \end&amp;#123;aligned&amp;#125;\)&lt;/p&gt;
&lt;table style="border-collapse: collapse; margin: 0.8em 2em"&gt;
&lt;tr&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: left"&gt;\(i\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(1\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(2\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(3\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(4\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(5\)&lt;/th&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: left"&gt;\(x_i\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(3\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(5\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(8\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(2\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(2\)&lt;/td&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: left"&gt;\(z_i\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(5\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(9\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(9\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(2\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(5\)&lt;/td&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: left"&gt;\(y_i\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(24\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(18\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(24\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(7\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(22\)&lt;/td&gt;&lt;/tr&gt;
&lt;/table&gt;
&lt;p&gt;(a) Make a table of sums, and from it find \(\bar&amp;#123;z&amp;#125;, \bar&amp;#123;x&amp;#125;, \bar&amp;#123;y&amp;#125;, S_&amp;#123;zx&amp;#125;, S_&amp;#123;xx&amp;#125;, S_&amp;#123;zy&amp;#125;, S_&amp;#123;xy&amp;#125;\).&lt;/p&gt;
&lt;p&gt;\(\bar&amp;#123;z&amp;#125;\) = {1:NUMERICAL:=6:0.006}&lt;/p&gt;
&lt;p&gt;\(\bar&amp;#123;x&amp;#125;\) = {1:NUMERICAL:=4:0.004}&lt;/p&gt;
&lt;p&gt;\(\bar&amp;#123;y&amp;#125;\) = {1:NUMERICAL:=19:0.019}&lt;/p&gt;
&lt;p&gt;\(S_&amp;#123;zx&amp;#125;\) = {1:NUMERICAL:=26:0.026}&lt;/p&gt;
&lt;p&gt;\(S_&amp;#123;xx&amp;#125;\) = {1:NUMERICAL:=26:0.026}&lt;/p&gt;
&lt;p&gt;\(S_&amp;#123;zy&amp;#125;\) = {1:NUMERICAL:=52:0.052}&lt;/p&gt;
&lt;p&gt;\(S_&amp;#123;xy&amp;#125;\) = {1:NUMERICAL:=32:0.032}&lt;/p&gt;
&lt;p&gt;(b) Find \(\hat&amp;#123;\beta&amp;#125;_0, \hat&amp;#123;\beta&amp;#125;_1\), and write down the fitted equation.&lt;/p&gt;
&lt;p&gt;\(\hat&amp;#123;\beta&amp;#125;_0\) = {1:NUMERICAL:=11:0.011}&lt;/p&gt;
&lt;p&gt;\(\hat&amp;#123;\beta&amp;#125;_1\) = {1:NUMERICAL:=2:0.002}&lt;/p&gt;
&lt;p&gt;(c) Find \(\hat&amp;#123;\beta&amp;#125;_1^&amp;#123;\mathrm&amp;#123;OLS&amp;#125;&amp;#125;\), the slope that least squares gives when the instrument is ignored.&lt;/p&gt;
&lt;p&gt;\(\hat&amp;#123;\beta&amp;#125;_1^&amp;#123;\mathrm&amp;#123;OLS&amp;#125;&amp;#125;\) = {2:NUMERICAL:=1.2307692:0.0012}&lt;/p&gt;
&lt;p&gt;(d) What must be true of \(z\) for the instrumental estimate to be consistent?&lt;/p&gt;
&lt;p&gt;A. It is uncorrelated with \(x\), and uncorrelated with \(u\).&lt;/p&gt;
&lt;p&gt;B. It is correlated with \(x\), and uncorrelated with the dependent variable.&lt;/p&gt;
&lt;p&gt;C. It is correlated with \(x\), and correlated with \(u\).&lt;/p&gt;
&lt;p&gt;D. It is correlated with \(x\), and uncorrelated with \(u\).&lt;/p&gt;
&lt;p&gt;{2:MULTICHOICE:A~B~C~=D}&lt;/p&gt;
&lt;p&gt;Give each number to four significant digits, or exactly.&lt;/p&gt;
</text>
    </questiontext>
    <generalfeedback format="html">
      <text>&lt;p&gt;(a) Make a table of sums, and from it find \(\bar{z}, \bar{x}, \bar{y}, S_{zx}, S_{xx}, S_{zy}, S_{xy}\).&lt;/p&gt;
&lt;p&gt;The table holds the 5 observations and their sums.&lt;/p&gt;
&lt;table style="border-collapse: collapse; margin: 0.8em 2em"&gt;
&lt;tr&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(i\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(z_i\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(x_i\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(y_i\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(z_i x_i\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(x_i^2\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(z_i y_i\)&lt;/th&gt;&lt;th style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(x_i y_i\)&lt;/th&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(1\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(5\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(3\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(24\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(15\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(9\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(120\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(72\)&lt;/td&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(2\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(9\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(5\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(18\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(45\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(25\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(162\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(90\)&lt;/td&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(3\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(9\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(8\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(24\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(72\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(64\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(216\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(192\)&lt;/td&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(4\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(2\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(2\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(7\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(4\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(4\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(14\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(14\)&lt;/td&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(5\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(5\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(2\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(22\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(10\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(4\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(110\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(44\)&lt;/td&gt;&lt;/tr&gt;
&lt;tr&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;Sum&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(30\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(20\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(95\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(146\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(106\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(622\)&lt;/td&gt;&lt;td style="border: 1px solid #ccc; padding: 0.2em 0.7em; text-align: right"&gt;\(412\)&lt;/td&gt;&lt;/tr&gt;
&lt;/table&gt;
&lt;p&gt;The means are&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} \bar{z} &amp;amp;= \frac{\sum z_i}{n} = \frac{30}{5} = 6 \\ \bar{x} &amp;amp;= \frac{\sum x_i}{n} = \frac{20}{5} = 4 \\ \bar{y} &amp;amp;= \frac{\sum y_i}{n} = \frac{95}{5} = 19 \end{aligned}\)&lt;/p&gt;
&lt;p&gt;The sums of squares and products about the means are&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} S_{zx} &amp;amp;= \sum z_i x_i - n \bar{z} \bar{x} = 146 - 5 \times 6 \times 4 = 26 \\ S_{xx} &amp;amp;= \sum x_i^2 - n \bar{x}^2 = 106 - 5 \times 4^2 = 26 \\ S_{zy} &amp;amp;= \sum z_i y_i - n \bar{z} \bar{y} = 622 - 5 \times 6 \times 19 = 52 \\ S_{xy} &amp;amp;= \sum x_i y_i - n \bar{x} \bar{y} = 412 - 5 \times 4 \times 19 = 32 \end{aligned}\)&lt;/p&gt;
&lt;p&gt;(b) Find \(\hat{\beta}_0, \hat{\beta}_1\), and write down the fitted equation.&lt;/p&gt;
&lt;p&gt;The slope follows:&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} \hat{\beta}_1 &amp;amp;= \frac{S_{zy}}{S_{zx}} = \frac{52}{26} = 2 \end{aligned}\)&lt;/p&gt;
&lt;p&gt;The intercept is then&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} \hat{\beta}_0 &amp;amp;= \bar{y} - \hat{\beta}_1 \bar{x} = 19 - 2 \times 4 = 11 \end{aligned}\)&lt;/p&gt;
&lt;p&gt;The fitted equation is&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} \hat{y}_i &amp;amp;= 11 + 2 x_i \end{aligned}\)&lt;/p&gt;
&lt;p&gt;(c) Find \(\hat{\beta}_1^{\mathrm{OLS}}\), the slope that least squares gives when the instrument is ignored.&lt;/p&gt;
&lt;p style="margin-left: 2em"&gt;\(\displaystyle \begin{aligned} \hat{\beta}_1^{\mathrm{OLS}} &amp;amp;= \frac{S_{xy}}{S_{xx}} = \frac{32}{26} = 1.231 \end{aligned}\)&lt;/p&gt;
&lt;p&gt;The two slopes differ because the explanatory variable is correlated with the residuals of the instrumental fit.&lt;/p&gt;
&lt;p&gt;(d) What must be true of \(z\) for the instrumental estimate to be consistent?&lt;/p&gt;
&lt;p&gt;D. It is correlated with \(x\), and uncorrelated with \(u\).&lt;/p&gt;
&lt;p&gt;The data can show that \(z\) moves with \(x\). They cannot show that it is uncorrelated with \(u\): with one instrument, the residuals are made uncorrelated with it whatever the truth is.&lt;/p&gt;
</text>
    </generalfeedback>
  </question>
</quiz>
