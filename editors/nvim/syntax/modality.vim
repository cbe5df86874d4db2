" Highlighting for Modality. The server's semantic tokens refine it with states and bound variables.
if exists('b:current_syntax')
  finish
endif

syntax keyword modalityDeclaration model part rule formula action test contract commit rule_for_this_commit
syntax keyword modalityKeyword export default initial starting_at add_rule do assert clone satisfies
syntax keyword modalityTemporal always eventually next until lfp gfp
syntax keyword modalityConnective and or not implies
syntax keyword modalityBoolean true false

syntax match modalityTemporal /[μν□◇]/
syntax match modalityOperator /[!&|]/
syntax match modalityNumber /-\=\<\d\+\%([.\/]\d\+\)\=\>/
syntax match modalityLabel /[+-]\h\w*/
syntax match modalityOperator /--\=>/
syntax match modalityAnchor /\$\%(PARENT\|ROOT\)\>/
syntax match modalityPath "/[A-Za-z0-9_./$!-]*"
syntax region modalityString start=/"/ end=/"/ oneline

syntax keyword modalityTodo TODO FIXME XXX contained
syntax match modalitySourceLine /\c\<\%(source fact\|external assumption\):\|\<F\d\+\>/ contained
syntax match modalityComment "//.*" contains=modalityTodo,modalitySourceLine,@Spell
syntax region modalityComment start="/\*" end="\*/" contains=modalityTodo,@Spell

highlight default link modalityDeclaration Keyword
highlight default link modalityKeyword Keyword
highlight default link modalityTemporal Special
highlight default link modalityConnective Keyword
highlight default link modalityBoolean Boolean
highlight default link modalityOperator Operator
highlight default link modalityNumber Number
highlight default link modalityLabel Function
highlight default link modalityAnchor Constant
highlight default link modalityPath String
highlight default link modalityString String
highlight default link modalityTodo Todo
highlight default link modalitySourceLine SpecialComment
highlight default link modalityComment Comment

let b:current_syntax = 'modality'
