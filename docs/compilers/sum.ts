declare function fetch(i: number): Promise<number>;

async function sum(n: number): Promise<number> {
    let total = 0;
    let i = 0;
    while (i < n) {
        total += await fetch(i);
        i += 1;
    }
    return total;
}
