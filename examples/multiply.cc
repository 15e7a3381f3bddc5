// Multiplies two matrices in two orders of loops. multiply.tau has the loops timed:
//
//     perfd-cc -u --select multiply.tau g++ -O3 multiply.cc -o multiply
//     ./multiply && perfq calltree
#include <cstdio>
#include <vector>

class Matrix
{
  public:
    Matrix(int size, double value) : size_(size), cells_(size * size, value)
    {
    }

    int size() const
    {
        return size_;
    }

    // These are inlined, so they are not timed and cost nothing.
    double &at(int row, int column)
    {
        return cells_[row * size_ + column];
    }

    double at(int row, int column) const
    {
        return cells_[row * size_ + column];
    }

  private:
    int size_;
    std::vector<double> cells_;
};

// Walks down the columns of `b`, which the cache does not like.
double multiply_by_columns(const Matrix &a, const Matrix &b)
{
    const int size = a.size();
    Matrix product(size, 0);
    for (int i = 0; i < size; i++)
        for (int j = 0; j < size; j++)
            for (int k = 0; k < size; k++)
                product.at(i, j) += a.at(i, k) * b.at(k, j);
    return product.at(size - 1, size - 1);
}

// Walks along rows, which the compiler can vectorise.
double multiply_by_rows(const Matrix &a, const Matrix &b)
{
    const int size = a.size();
    Matrix product(size, 0);
    for (int i = 0; i < size; i++)
        for (int k = 0; k < size; k++)
            for (int j = 0; j < size; j++)
                product.at(i, j) += a.at(i, k) * b.at(k, j);
    return product.at(size - 1, size - 1);
}

int main()
{
    const Matrix a(512, 0.5), b(512, 3);
    const double by_columns = multiply_by_columns(a, b);
    std::printf("%g by columns, %g by rows\n", by_columns, multiply_by_rows(a, b));
}
