#low = affine_map<(d0)[s0] -> (0, d0 floordiv 2 - s0)>
#set = affine_set<(d0, d1)[s0] : (s0 - d0 >= 0, d1 mod 2 == 0)>
!view = memref<?x8xf32, strided<[16, 1], offset: ?>, 1>
module @m attributes {a = 1 : i32} {
  func.func private @g(i32) -> f64
  func.func @f(%n: index, %A: !view, %B: memref<8xvector<4xf16>> {llvm.noalias}) -> f32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %inf = arith.constant 0x7F800000 : f32
    %d = memref.dim %A, %c0 : !view
    %T = memref.alloc(%d) : memref<?xi8>
    %r:2 = affine.for %i = 0 to %d step 2 iter_args(%s = %inf, %t = %inf) -> (f32, f32) {
      affine.for %j = max #low(%i)[%n] to 8 {
        %x = affine.load %A[%i, %j ceildiv 2 + symbol(%n)] : !view
        %y = affine.if #set(%i, %j)[%n] -> f32 {
          %e = math.exp %x fastmath<fast> : f32
          affine.yield %e : f32
        } else {
          affine.yield %s : f32
        }
        memref.store %y, %A[%i, %j] : !view loc("f":1:2)
      }
      affine.yield %t, %s : f32, f32
    }
    "other.op"(%r#1) ({ ^bb0(%z: f32): "other.end"() : () -> () }) : (f32) -> ()
    scf.for %k = %c0 to %n step %c1 {
      %b = memref.load %T[%k] : memref<?xi8>
      %w = arith.extui %b : i8 to i32
      %p = arith.cmpi ult, %w, %w : i32
      scf.if %p { %v = func.call @g(%w) : (i32) -> f64 }
    }
    %m = affine.parallel (%p, %q) = (0, 0) to (8, min(4, symbol(%n))) step (1, 2) reduce ("addf") -> f32 {
      %v = affine.load %B[%p] : memref<8xvector<4xf16>>
      affine.store %v, %B[%q] : memref<8xvector<4xf16>>
      affine.yield %r#0 : f32
    }
    memref.dealloc %T : memref<?xi8>
    cf.br ^end(%m : f32)
  ^end(%last: f32):
    return %last : f32
  }
}
