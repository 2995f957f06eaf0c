// Times Lucene's searches on an index that the shared LuceneBaseline.java built.
//
// Reads jobs from standard input, as "KIND TAB FILE TAB K", and answers each with the best queries
// per second on one thread, once the JIT has warmed up on those same queries. In a FILE a term
// may be marked as required (+), as a filter (#) or as excluded (-), followed by a colon.

import java.io.*;
import java.nio.file.*;
import java.util.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.similarities.*;
import org.apache.lucene.store.FSDirectory;

public class LucenePeer {
  static final Map<String, Occur> MARKS =
      Map.of("+:", Occur.MUST, "#:", Occur.FILTER, "-:", Occur.MUST_NOT);

  static Query query(String kind, String line) {
    String[] terms = line.split(" ");
    if (kind.equals("phrase")) return new PhraseQuery("all", terms);
    var builder = new BooleanQuery.Builder();
    for (String marked : terms) {
      Occur occur = marked.length() > 2 ? MARKS.get(marked.substring(0, 2)) : null;
      String term = occur == null ? marked : marked.substring(2);
      Query clause = kind.equals("bm25f")
          ? new CombinedFieldQuery.Builder(term).addField("title", 2f).addField("text", 1f).build()
          : new TermQuery(new Term("all", term));
      builder.add(clause, occur == null ? Occur.SHOULD : occur);
    }
    return builder.build();
  }

  static double secondsForAll(IndexSearcher searcher, List<Query> queries, int k) throws IOException {
    long start = System.nanoTime();
    for (Query query : queries) searcher.search(query, new TopScoreDocCollectorManager(k, null, k));
    return (System.nanoTime() - start) / 1e9;
  }

  public static void main(String[] args) throws Exception {
    var searcher = new IndexSearcher(DirectoryReader.open(FSDirectory.open(Path.of(args[0]))));
    searcher.setQueryCache(null);
    var jobs = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = jobs.readLine()) != null; ) {
      String[] job = line.split("\t");
      searcher.setSimilarity(
          job[0].equals("dirichlet") ? new LMDirichletSimilarity() : new BM25Similarity(1.2f, 0.75f));
      var queries = Files.readAllLines(Path.of(job[1])).stream().map(q -> query(job[0], q)).toList();
      int k = Integer.parseInt(job[2]);
      for (double warm = 0; warm < 2; ) warm += secondsForAll(searcher, queries, k);
      double best = Double.MAX_VALUE;
      for (int pass = 0; pass < 3; pass++) best = Math.min(best, secondsForAll(searcher, queries, k));
      System.out.println(queries.size() / best);
    }
  }
}
