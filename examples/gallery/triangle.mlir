// The lower triangle of C += x * transpose(x).
// Tiles are %T wide, which only the caller knows.
#through = affine_map<(d0) -> (d0 + 1)>
func.func @kernel(%n: index, %T: index, %x: memref<64xf64>, %C: memref<64x64xf64>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to #through(%i) {
      %c = affine.load %C[%i, %j] : memref<64x64xf64>
      %a = affine.load %x[%i] : memref<64xf64>
      %b = affine.load %x[%j] : memref<64xf64>
      %product = arith.mulf %a, %b : f64
      %sum = arith.addf %c, %product : f64
      affine.store %sum, %C[%i, %j] : memref<64x64xf64>
    }
  }
  return
}
