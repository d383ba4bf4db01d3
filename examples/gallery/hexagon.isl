# Six inequalities make a hexagon.
[n] -> { S[i, j] : 0 <= i <= 2n and 0 <= j <= 2n and -n <= i - j <= n }
