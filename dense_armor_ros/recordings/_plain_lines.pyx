cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.math cimport NAN
from libc.stdint cimport uint64_t
from libc.string cimport memchr

from . import plain_lines as _reference

cdef extern from "Python.h":
    const char* PyUnicode_AsUTF8AndSize(object text, Py_ssize_t* size) except NULL
cdef extern from "float.h":
    const int LDBL_MANT_DIG

cdef Py_ssize_t LONGEST_LINE = _reference._LONGEST_LINE
cdef enum:
    MOST_DIGITS = 19  # that 64 bits always hold
    MOST_POWER = 27  # of ten that is exact with a mantissa of 64 bits

cdef long double POWERS[MOST_POWER + 1]
POWERS[0] = 1.0
cdef int _power
for _power in range(MOST_POWER):
    POWERS[_power + 1] = 10.0 * POWERS[_power]


cdef struct Column:
    bint numeric
    double value


@cython.final
cdef class PlainLines:
    cdef char _separator, _mark
    cdef Py_ssize_t _width
    cdef list _groups
    cdef Column* _columns  # One more than the width, for those that are absent.

    def __cinit__(self, separator, mark, Py_ssize_t width, groups):
        cdef Py_ssize_t column
        self._separator, self._mark, self._width = ord(separator), ord(mark), width
        self._groups = [tuple([min(one, width) for one in group]) for group in groups]
        if width < 1 or any([one < 0 for group in self._groups for one in group]):
            raise ValueError("a table has columns, which count from 0")
        self._columns = <Column*> PyMem_Malloc((width + 1) * sizeof(Column))
        if self._columns == NULL:
            raise MemoryError
        numeric = {one for group in self._groups for one in group}
        for column in range(width + 1):
            self._columns[column] = Column(column in numeric, NAN)

    def __dealloc__(self):
        PyMem_Free(self._columns)

    def read(self, str line not None):
        cdef Py_ssize_t size, column, start = 0, end
        cdef const char* text = PyUnicode_AsUTF8AndSize(line, &size)
        cdef const char* found
        if len(line) > LONGEST_LINE or memchr(text, c'"', size) or memchr(text, 0, size):
            return None
        while size and (text[size - 1] == c"\n" or text[size - 1] == c"\r"):
            size -= 1
        cdef list row = [""] * self._width
        for column in range(self._width):
            found = <const char*> memchr(text + start, self._separator, size - start)
            end = found - text if found else size
            if (end == size) != (column == self._width - 1):
                return None
            if end == start and self._separator == c" ":
                return None
            while start < end and text[start] == c" ":
                start += 1
            if not self._columns[column].numeric:
                row[column] = text[start:end].decode("utf-8")
            elif not _decimal(text + start, text + end, self._mark, &self._columns[column].value):
                cell = text[start:end].decode("utf-8")
                if self._mark == c",":
                    cell = cell.translate(_reference.DECIMAL_COMMA)
                try:
                    self._columns[column].value = float(cell)
                except ValueError:
                    return None
            start = end + 1
        return [self._numbers(group) for group in self._groups], row

    cdef list _numbers(self, tuple group):
        cdef Py_ssize_t i
        cdef list numbers = [None] * len(group)
        for i in range(len(group)):
            numbers[i] = self._columns[<Py_ssize_t> group[i]].value
        return numbers


@cython.cdivision(True)
cdef bint _decimal(const char* at, const char* end, char mark, double* value) except -1:
    """Whether this is a number such as -1.25e-3 that one exact operation rounds as `float` would.

    That is the fast path of Clinger (1990), in long doubles so that it takes 17 digits too.
    """
    cdef uint64_t digits = 0
    cdef int count = 0, power = 0, exponent = 0
    cdef bint negative = at < end and at[0] == c"-", some = False, fraction = False
    if LDBL_MANT_DIG < 64 or end - at > 2 * MOST_POWER:
        return False
    at += negative
    while at < end:
        if c"0" <= at[0] <= c"9":
            digits, some = 10 * digits + (at[0] - c"0"), True
            count += count > 0 or at[0] != c"0"
            power -= fraction
        elif at[0] == mark and not fraction:
            fraction = True
        else:
            break
        at += 1
    if at < end:
        if end - at != 4 or at[0] not in b"eE" or at[1] not in b"+-":
            return False
        if not (c"0" <= at[2] <= c"9" and c"0" <= at[3] <= c"9"):
            return False
        exponent = 10 * (at[2] - c"0") + (at[3] - c"0")
        power += -exponent if at[1] == c"-" else exponent
    if not some or count > MOST_DIGITS or not -MOST_POWER <= power <= MOST_POWER:
        return False
    cdef long double wide = digits / POWERS[-power] if power < 0 else digits * POWERS[power]
    cdef double rounded = <double> wide
    # Midway between two doubles, the first rounding may have decided the second.
    cdef long double opposite = wide + (wide - rounded)
    if wide != rounded and <double> opposite == opposite:
        return False
    value[0] = -rounded if negative else rounded
    return True
