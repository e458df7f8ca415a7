# The least that passes for Go's table of functions.
        .text
        .globl start
start:  .skip 32
        .section .gopclntab, "a"
table:  .long 0xfffffff1
        .byte 0, 0, 1, 8
        .quad 2, 0, 0, names - table, 0, 0, 0, functions - table
names:  .asciz "main.cold"
second: .asciz "main.Sort[go.shape.int]"
functions:
        .long 0, 1f - functions, 16, 2f - functions, 32, 0
1:      .long 0, 0
2:      .long 16, second - names
