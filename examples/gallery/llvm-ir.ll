; Running sums down the columns of a matrix with rows of 64 cells:
;   for (i = 1; i < n; i++)
;     for (j = 0; j < n; j++)
;       A[i][j] += A[i - 1][j];
define void @kernel(i64 %n, ptr %A) {
entry:
  br label %row

row:
  %i = phi i64 [ 1, %entry ], [ %i.next, %row.end ]
  %more.rows = icmp slt i64 %i, %n
  br i1 %more.rows, label %cell, label %done

cell:
  %j = phi i64 [ 0, %row ], [ %j.next, %cell ]
  %up = sub nsw i64 %i, 1
  %above = getelementptr inbounds [64 x double], ptr %A, i64 %up, i64 %j
  %here = getelementptr inbounds [64 x double], ptr %A, i64 %i, i64 %j
  %a = load double, ptr %above
  %b = load double, ptr %here
  %sum = fadd double %b, %a
  store double %sum, ptr %here
  %j.next = add nsw i64 %j, 1
  %more.cells = icmp slt i64 %j.next, %n
  br i1 %more.cells, label %cell, label %row.end

row.end:
  %i.next = add nsw i64 %i, 1
  br label %row

done:
  ret void
}
