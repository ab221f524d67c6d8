cimport cython
from libc.math cimport NAN
from libc.stdlib cimport strtod
from libc.string cimport memchr

from . import plain_lines as _reference

cdef extern from "Python.h":
    const char* PyUnicode_AsUTF8AndSize(object text, Py_ssize_t* size) except NULL

cdef Py_ssize_t LONGEST_LINE = _reference._LONGEST_LINE
cdef enum:
    LONGEST_NUMBER = 40


@cython.final
cdef class PlainLines:
    cdef char _separator
    cdef bint _commas
    cdef Py_ssize_t _width
    cdef list _numeric, _is_numeric

    def __init__(self, separator, mark, Py_ssize_t width, numeric):
        self._separator, self._commas, self._width = ord(separator), mark == ",", width
        self._numeric = [min(column, width) for column in numeric]
        self._is_numeric = [False] * (width + 1)
        for column in self._numeric:
            self._is_numeric[column] = True

    def read(self, str line not None):
        cdef Py_ssize_t size, column, start = 0, end
        cdef const char* text = PyUnicode_AsUTF8AndSize(line, &size)
        if len(line) > LONGEST_LINE or memchr(text, c'"', size) or memchr(text, 0, size):
            return None
        while size and (text[size - 1] == c"\n" or text[size - 1] == c"\r"):
            size -= 1
        cdef list row = [""] * self._width, numbers = [NAN] * (self._width + 1)
        for column in range(self._width):
            end = start
            while end < size and text[end] != self._separator:
                end += 1
            if (end == size) != (column == self._width - 1):
                return None
            if end == start and self._separator == c" ":
                return None
            while start < end and text[start] == c" ":
                start += 1
            if self._is_numeric[column] is False:
                row[column] = text[start:end].decode("utf-8")
            else:
                try:
                    numbers[column] = self._number(text + start, end - start)
                except ValueError:
                    return None
            start = end + 1
        return [numbers[column] for column in self._numeric], row

    cdef _number(self, const char* cell, Py_ssize_t size):
        cdef char digits[LONGEST_NUMBER + 1]
        cdef char* end
        cdef Py_ssize_t i
        cdef char mark = c"," if self._commas else c"."
        # C reads plain decimals as Python does, and those of 17 digits four times as fast.
        if 0 < size <= LONGEST_NUMBER:
            for i in range(size):
                if c"0" <= cell[i] <= c"9" or cell[i] in b"+-eE":
                    digits[i] = cell[i]
                else:
                    digits[i] = c"." if cell[i] == mark else c"?"
            digits[size] = 0
            number = strtod(digits, &end)
            if end == digits + size:
                return number
        text = cell[:size].decode("utf-8")
        return float(text.translate(_reference.DECIMAL_COMMA) if self._commas else text)
