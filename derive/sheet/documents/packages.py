"""What common packages provide, in TeX. An author's own definition replaces any of it."""

_FENCES = {
    "abs absolutevalue vqty": (r"\left|", r"\right|"),
    "norm": (r"\left\|", r"\right\|"),
    "pqty": ("(", ")"),
    "bqty": ("[", "]"),
    "Bqty": (r"\{", r"\}"),
}
_SIZED = r"s t\big t\Big t\bigg t\Bigg"
_WORDS = "and or if then else otherwise unless given using assume since let for all as in"

PACKAGES = "".join([
    *(
        rf"\NewDocumentCommand\{name}{{{_SIZED} m}}{{{left}#6{right}}}"
        for names, (left, right) in _FENCES.items()
        for name in names.split()
    ),
    *(rf"\NewDocumentCommand\q{word}{{s}}{{\qq{{{word}}}}}" for word in _WORDS.split()),
    rf"\NewDocumentCommand\qty{{{_SIZED} g}}{{\IfValueT{{#6}}{{\{{#6\}}}}}} \let\quantity\qty",
    r"""
    \def\order@#1{\IfValueT{#1}{^{#1}}}
    \def\derivative@#1#2#3#4{\IfNoValueTF{#4}
        {\frac{#1\order@{#2}}{#1 #3\order@{#2}}}{\frac{#1\order@{#2} #3}{#1 #4\order@{#2}}}}
    \NewDocumentCommand\pdv{s o m g g}{\IfNoValueTF{#5}
        {\derivative@\partial{#2}{#3}{#4}}{\frac{\partial^2 #3}{\partial #4 \partial #5}}}
    \NewDocumentCommand\dv{s o m g}{\derivative@ d{#2}{#3}{#4}}
    \NewDocumentCommand\diffp{o m m}{\derivative@\partial{#1}{#2}{#3}}
    \NewDocumentCommand\dd{o}{d\order@{#1}}
    \let\pderivative\pdv \let\partialderivative\pdv \let\derivative\dv \let\odv\dv
    \let\differential\dd \def\grad{\nabla} \let\gradient\grad \def\flatfrac#1#2{#1/#2}
    \NewDocumentCommand\vb{s m}{\mathbf{#2}} \let\vectorbold\vb
    \NewDocumentCommand\va{s m}{\vec{#2}} \let\vectorarrow\va
    \NewDocumentCommand\vu{s m}{\hat{\mathbf{#2}}} \let\vectorunit\vu
    \def\vdot{\cdot} \let\dotproduct\vdot
    \NewDocumentCommand\qq{s m}{\quad\text{ #2 }\quad} \let\qqtext\qq
    \def\qc{,\quad} \let\qcomma\qc
    \def\bmqty#1{\begin{bmatrix}#1\end{bmatrix}} \def\pmqty#1{\begin{pmatrix}#1\end{pmatrix}}
    \def\vmqty#1{\begin{vmatrix}#1\end{vmatrix}} \let\mdet\vmqty \let\smdet\vmqty
    \let\Pmqty\pmqty \let\spmqty\pmqty \let\sbmqty\bmqty \let\svmqty\vmqty
    \NewDocumentCommand\mqty{s g}{\IfNoValueTF{#2}{\fenced@}{\begin{matrix}#2\end{matrix}}}
    \NewDocumentCommand\fenced@{d()}{\IfNoValueTF{#1}{\squared@}{\pmqty{#1}}}
    \NewDocumentCommand\squared@{d[]}{\IfNoValueTF{#1}{\barred@}{\bmqty{#1}}}
    \NewDocumentCommand\barred@{d||}{\vmqty{#1}} \let\smqty\mqty \let\matrixquantity\mqty
    \def\num#1{#1} \def\R{\mathbb{R}} \def\binom#1#2{\begin{binom}#1\\#2\end{binom}}
    \def\texorpdfstring#1#2{#1} \def\AtBeginDocument#1{#1} \def\AtEndPreamble#1{#1}
    \def\AtEndOfPackage#1{#1} \def\AtEndOfClass#1{#1} \def\subfix#1{#1}
    \def\@input#1{\InputIfFileExists{#1}{}{}}
    \NewDocumentCommand\deleted{o m}{} \NewDocumentCommand\added{o m}{#2}
    \NewDocumentCommand\replaced{o m m}{#2} \def\DIFdel#1{} \def\DIFadd#1{#1}
    \NewDocumentCommand\mode{s d<> g}{\IfValueT{#3}{#3}}
    """,
])  # fmt: skip
