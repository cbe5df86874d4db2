" Stops a refused write. This is Vimscript because Lua turns an interrupt into an error, which stops nothing.
function! synthls#reserve() abort
  if !v:lua.require'synthls.guard'.admits(str2nr(expand('<abuf>')), expand('<amatch>'))
    call interrupt()
  endif
endfunction
