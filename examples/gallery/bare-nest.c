// Pascal's triangle, with no function and no declarations.
for (i = 2; i < N; i++)
  for (j = 1; j < i; j++)
    C[i][j] = C[i-1][j-1] + C[i-1][j];
