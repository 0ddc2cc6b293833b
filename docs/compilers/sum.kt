suspend fun fetch(i: Int): Int = i

suspend fun sum(n: Int): Int {
    var total = 0
    var i = 0
    while (i < n) {
        total += fetch(i)
        i += 1
    }
    return total
}
