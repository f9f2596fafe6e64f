"""How authors spell things. A new spelling is a new row."""


def _rows(table: dict[str, str]) -> dict[str, str]:
    """From each meaning's spellings, with spaces between them, to each spelling's meaning."""
    return {spelling: meaning for meaning, row in table.items() for spelling in row.split()}


def _set(row: str) -> frozenset[str]:
    return frozenset(row.split())


GREEK = _rows({
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon varepsilon eps",
    "ζ": "zeta", "η": "eta", "θ": "theta vartheta", "ι": "iota", "κ": "kappa", "λ": "lambda",
    "μ": "mu", "ν": "nu", "ξ": "xi", "π": "pi", "ρ": "rho varrho", "σ": "sigma", "τ": "tau",
    "υ": "upsilon", "φ": "phi varphi", "χ": "chi", "ψ": "psi", "ω": "omega", "Γ": "Gamma",
    "Δ": "Delta", "Θ": "Theta", "Λ": "Lambda", "Ξ": "Xi", "Π": "Pi", "Σ": "Sigma", "Φ": "Phi",
    "Ψ": "Psi", "Ω": "Omega", "Υ": "Upsilon",
})  # fmt: skip

OPERATORS = _rows({
    "E": "E Ex",
    "Var": "Var var VAR V Variance variance Varianz Varianza varianza",
    "AVar": "AVar Avar avar AVAR AsyVar Asyvar AsVar",
    "Cov": "Cov cov COV Covar covar Covariance covariance Kov Kovarianz Covarianza covarianza",
    "Corr": "Corr corr CORR Cor cor Korr",
    "sd": "sd SD Sd std stdev StdDev",
    "se": "se SE Se ee EE ep EP stderr StdErr StdError",
    "Bias": "Bias bias Biais biais Sesgo sesgo Viés",
    "mean": "mean Mean avg average",
    "log": "log ln Log Ln",
    "exp": "exp",
    "sign": "sign sgn signe signo",
    "tr": "tr Tr trace Trace Spur traza",
    "det": "det",
    "rank": "rank Rank rk rang Rang rg rango posto",
    "diag": "diag Diag",
    "plim": "plim Plim",
    "lim": "lim",
})  # fmt: skip
# Without a bracket these take one factor, or the rest of the product. Others need their bracket.
TAKE_A_FACTOR = frozenset({"log", "exp", "det", "se", "sd"})
TAKE_A_PRODUCT = frozenset({"E", "Var", "AVar", "tr", "rank", "plim", "lim"})
UNCONDITIONAL = _set("log exp sign tr det rank diag min max")
# Letters that a bracket after them is the argument of, as it is not in log x (y - 1).
DENSITIES = _set("L f F g P Φ φ Λ Γ")
FUNCTIONS = DENSITIES | _set("l G h H p q Q m M S λ Ψ ψ π σ μ lik Lik pdf")
# Functions as programs spell them.
CODED = _set("abs inv solve lag diff cumsum")
# Before a bracket that holds a relation.
EVENTS = _rows({"P": "P p Pr Prob prob", "indicator": "1 I"})
# The token of kind "min" that each word is.
EXTREMA = _rows({
    "min": "min Min minimize minimise",
    "max": "Max maximize maximise",
    "arg": "arg",
    "argmin": "argmin",
    "argmax": "argmax",
})  # fmt: skip
UNITS = _set("kg mg km cm mm ml lb lbs mph")

METHODS = _set("OLS GLS WLS IV MLE MCO MQO MCG KQ")
# Names of several letters that are one symbol on any sheet.
WORDS = METHODS | _set(
    """
    SS RSS ESS TSS MSS SSE SSR SST SSM SSTO SSTot RegSS SSReg SSRes SSPE SSLF PRESS MS MSE MSR MST
    SSW SSB SSTR MSW MSB MSTR
    MSM MSTO RMS RMSE RSE SER SEE VIF AIC BIC df DF SP
    SC SCR SCE SCT SCM SRC SEC STC CMR CME CMT SQ SQR SQE SQT SQM SQReg SQRes SQTot QME QMR QMT
    QMRes QMReg SQD FIV new max
    """
)
# What may follow SS, MS and their kin with no underscore: SSres, MSerror.
SUMS_OF_SQUARES = ("SS", "MS", "SC", "SQ", "QM", "CM")
# Letters whose subscript names variables, so that Sxy and r_xy need no braces.
MOMENTS = frozenset({"S", "SS", "SP", "SC", "SQ", "SST", "s", "r", "σ", "ρ"})
VARIABLES = frozenset("xyzXYZ")
# R2, s2 and sigma2 are squares.
SQUARED = frozenset("Rrsσ")

ACCENTS = _rows({
    "hat": "hat widehat Hat \u0302 ˆ",
    "bar": "bar overline widebar Bar overbar \u0304 \u0305 ¯ ‾ ˉ",
    "tilde": "tilde widetilde Tilde \u0303 ˜",
    "dot": "dot \u0307",
    "ddot": "ddot \u0308",
    "check": "check widecheck \u030c",
})  # fmt: skip

# In ASCII: y_hat, x-bar, x_mean, R-squared.
SUFFIXES = _rows({"hat": "hat pred", "bar": "bar mean avg", "tilde": "tilde", "²": "squared sq"})

RELATIONS = _rows({
    "=": r"= == \eq \equals ＝",
    "≡": r"≡ ≜ ≝ =: ≕ \equiv \triangleq \doteq \eqqcolon \defeq",
    ":=": r":= ≔ \coloneqq \coloneq \colonequals",
    "←": r"← \leftarrow \gets \longleftarrow",
    "<": r"< ≪ \lt \ll \prec",
    "≤": r"≤ ⩽ ≦ <= \le \leq \leqslant \leqq \preceq ⪯",
    ">": r"> ≫ \gt \gg \succ",
    "≥": r"≥ ⩾ ≧ >= \ge \geq \geqslant \geqq \succeq ⪰",
    "≠": "≠ =\u0338 != <> =/= \\ne \\neq",
    "≈": r"≈ ≃ ≅ ~= \approx \simeq \cong \approxeq \thickapprox \asymp",
    "∼": r"∼ \sim \thicksim \backsim",
    "∝": r"∝ \propto",
    "→": r"→ ⟶ -> --> \to \rightarrow \longrightarrow \mapsto",
    "⇝": r"⇝ \rightsquigarrow \leadsto",
    "∈": r"∈ \in",
    "⊥": r"⊥ ⟂ ⫫ \perp \bot \indep \independent \Perp \upmodels",
})  # fmt: skip

# What is written on a relation, in lower case and without its points and spaces.
MARKS = _rows({
    "p": "p pr prob plim as ps",
    "d": "d l dist law ⇝",
    "a": r"a asy asym asymp asympt asymptotically approx appr approximately . \cdot \bullet",
    "iid": "iid",
    "ind": "ind indep independent",
    "def": r"def \triangle \delta \vartriangle",
    "!": "! set",
})  # fmt: skip

# The kind of token, then its text where the kind has several.
SIGNS = _rows({
    "+": "+ ＋",
    "-": "- − – ‐ ‑ ﹣",
    "*·": r"· ⋅ ∙ • \cdot \cdotp \centerdot \bullet @ %*%",
    "**": r"* ∗ ⋆ \ast \star \*",
    "*×": r"× \times",
    "/": r"/ ⁄ ∕ ÷ \div \slash",
    "'": r"' ′ ’ ´ ᵀ ⊤ ⊺ \prime \top \intercal \transpose \T",
    ",": ", ，",
    ";": "; ；",
    ":": r": ： \colon",
    ".": ". 。",
    "⊗": r"⊗ \otimes",
    "((": r"( （ \lparen",
    ")(": r") ） \rparen",
    "([": r"[ \lbrack",
    ")[": r"] \rbrack",
    "({": r"\{ \lbrace",
    "){": r"\} \rbrace",
    "(⟨": r"⟨ \langle",
    ")⟨": r"⟩ \rangle",
    "(〖": "〖",
    ")〖": "〗",
    "||": r"| ∣ │ \vert \mid \lvert \rvert",
    "|‖": r"‖ ∥ || \| \Vert \lVert \rVert \parallel",
    "∑∑": r"∑ \sum",
    "∑∏": r"∏ \prod",
    "√": r"√ \sqrt",
    "…": r"… ⋯ ⋮ ⋱ \dots \ldots \cdots \vdots \ddots \dotsb \dotsc \dotsm \dotso \hdots",
    "∇": r"∇ \nabla",
    "÷": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac",
    "⌿": r"\over",
    "⇒": r"""⇒ ⟹ ⇔ ⟺ ⇐ ↔ ∴ => ==> <=> \Rightarrow \Longrightarrow \implies \iff \therefore
             \Leftrightarrow \Longleftrightarrow \Leftarrow \impliedby \leftrightarrow \Rarr
             \longleftrightarrow \Downarrow \Updownarrow""",
    "∀∀": r"∀ \forall",
    "∀∵": r"∵ \because",
    "∀∧": r"∧ \wedge \land",
    "††": r"† \dagger \dag",
    "†∘": r"∘ ° \circ",
})  # fmt: skip

LETTERS = _rows({
    "∂": r"∂ \partial", "∞": r"∞ \infty", "l": r"\ell", "P": r"\Pr \P \Prob", "i": r"\imath",
    "dim": r"\dim",
})  # fmt: skip

# Commands that only arrange or decorate, with the number of arguments that go with them.
LAYOUT = {
    name: int(count)
    for name, count in _rows({
        "0": r"""
            , ; : ! > / displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits
            nonumber notag thinspace medspace thickspace negthinspace enspace space mathstrut strut
            boxed fbox cancel bcancel xcancel smash mathop mathbin mathrel mathord mathclap mathllap
            mathrlap ensuremath rm it sf tt cal mathcal mathscr mathfrak mathnormal left right
            middle big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm biggm
            Biggm mleft mright small footnotesize scriptsize tiny large Large LARGE huge Huge
            normalsize hline pause allowbreak displaybreak qedhere qed square blacksquare Box
            checkmark protect relax xspace alert structure lefteqn shoveleft shoveright substack
            Aboxed bbox only onslide uncover visible underbrace overbrace underbracket overbracket
            hfill centering noindent nobreak boldmath
            """,
        "1": """
            color textcolor colorbox phantom hphantom vphantom label tag hspace vspace mspace
            cancelto class style cssId tikzmark htmlClass
            """,
        "2": "fcolorbox",
    }).items()
}  # fmt: skip
BOLD = _set(
    "Vec mathbf boldsymbol bm pmb vec underline mathbfit symbf symbfit bold overrightarrow utilde "
    "mathbb mathds mathbbm Bbb bf"
)
TEXT = _set(
    "text mathrm mathit textit textrm textnormal textup textsf texttt mathsf mathtt mbox hbox "
    "operatorname textbf emph textsc intertext shortintertext"
)
ESCAPES = {
    "textbackslash": "\\", "backslash": "\\", "textasciitilde": "~", "textasciicircum": "^",
    "textunderscore": "_", "textless": "<", "textgreater": ">", "textbar": "|",
    "textdollar": "$", "textquotedbl": '"', "textasciigrave": "`", "textquotesingle": "'",
}  # fmt: skip
GRIDS = _rows({
    "[": "bmatrix Bmatrix bsmallmatrix matrix smallmatrix array",
    "(": "pmatrix psmallmatrix",
    "|": "vmatrix",
})  # fmt: skip
DISPLAYS = _set("""
    equation align gather multline flalign alignat xalignat eqnarray displaymath math dmath
    IEEEeqnarray empheq
""")
ALIGNMENTS = DISPLAYS | _set("aligned alignedat split gathered multlined subequations")
# Words that join formulas, even where nothing sets them apart as text.
CONNECTIVES = _set("""
    and or where with for if so then thus hence since because as when all vs vs. i.e. et ou où avec
    pour donc si soit car donde con para que entonces onde com logo und oder mit für wobei also dove
    quindi
""")

# What stands in the place of a macro that ran past the limit.
RUNAWAY = r"\runaway", "a formula may take at most 10,000 macro expansions"
MISSING = "one side of the formula is missing"
FROM_CODE = "this part is filled in by code"
BEYOND = _rows({
    FROM_CODE: r"\Sexpr",
    "± stands for two values": r"± ∓ \pm \mp",
    "integrals are not read": r"∫ \int",
    "percentages are not read": r"% \%",
    RUNAWAY[1]: RUNAWAY[0],
})  # fmt: skip
